"""What the matched rows of a sheet say of each sample."""

import re
from collections import defaultdict
from dataclasses import dataclass

from seqplan_service.datasets.names import numbered_repeats, unify
from seqplan_service.datasets.sheets.raw_sheet import RawSheet
from seqplan_service.datasets.vocabulary import is_sample_heading, names_samples, plain

# A sample sequenced in several runs has a row for each, which differ in such a column.
_PER_RUN = re.compile(
    r"(fastq|file|bam|lane|run|flowcell).*|.*(path|md5|bytes|(read|base)count|bases|spots|spotlen)"
)
_FILE = re.compile(r"[/\\]|\.[a-z]{2,6}$|^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$")  # or its UUID


@dataclass(frozen=True)
class Annotation:
    """What the sheet says of each sample, in the samples' order."""

    columns: dict[str, list[str]]
    notes: list[str]
    names: list[str] | None = None  # the sheet's own names for the samples
    label: str | None = None  # the column, where the sheet holds nothing else


@dataclass(frozen=True)
class MatchedRows:
    raw: RawSheet
    header: int  # its position, or -1 if there is none
    headings: list[str]
    key: int  # the column that names the samples
    rows: list[int]  # each sample's first

    @property
    def keys(self) -> list[str]:
        return [self.raw.columns[self.key][row] for row in self.rows]

    def columns(self, label: str | None) -> dict[str, list[str]]:
        """Where a sample has a row for each run, what differs between them is joined: `1 + 2`."""
        self._refuse_misfit_header()
        repeats = defaultdict(list)
        for row, name in enumerate(self.raw.columns[self.key]):
            repeats[name].append(row)
        runs = [repeats[name] for name in self.keys]
        has_runs = any(self._tells_runs(index, runs) for index in range(len(self._named)))
        columns: dict[str, list[str]] = {}
        for index, (heading, name) in enumerate(
            zip(self._named, numbered_repeats(self._named), strict=True)
        ):
            column, is_label = self.raw.columns[index], plain(heading) == plain(label or "")
            if (is_label or not has_runs) and index != self.key:
                self._refuse_disagreement(index, runs)
            if len(self.rows) < sum(map(len, runs)):
                column = unify(column)
            values = unify([" + ".join(sorted({column[row] for row in own})) for own in runs])
            if columns.get(heading) == values:
                continue
            if is_label and heading in columns:
                raise self.raw.refusal(self.header, f"two columns are named {heading!r}")
            if index != self.key and (any(values) or not name.startswith("column ")):
                columns[name] = values
        return columns

    def sample_names(self, columns: dict[str, list[str]]) -> list[str] | None:
        """The sheet's names, unless they are files' or donors'. Then another column may serve."""
        if len(set(self.keys)) < len(self.keys):
            return None
        if not any(map(_FILE.search, self.keys)):
            return self.keys
        for heading, values in columns.items():
            says_so = plain(heading).startswith("sample") and is_sample_heading(heading)
            if says_so and len(set(values) - {""}) == len(values):
                return None if any(map(_FILE.search, values)) else values
        return None

    @property
    def _named(self) -> list[str]:
        return self.headings[: self.raw.width]

    def _tells_runs(self, index: int, runs: list[list[int]]) -> bool:
        column = self.raw.columns[index]
        values = [column[row] for own in runs for row in own]
        if _PER_RUN.fullmatch(plain(self.headings[index])):
            return any(len({column[row] for row in own}) > 1 for own in runs)
        return len(set(values)) == len(values)

    def _refuse_disagreement(self, index: int, runs: list[list[int]]) -> None:
        column = unify(self.raw.columns[index])
        for first, *others in runs:
            if clash := [row for row in others if column[row] != column[first]]:
                message = (
                    f"repeated sample {self.raw.columns[self.key][first]!r}: its "
                    f"{self.headings[index]} is {column[clash[0]]!r} here, but {column[first]!r} "
                    f"on line {self.raw.records[first].line}"
                )
                raise self.raw.refusal(clash[0], message)

    def _refuse_misfit_header(self) -> None:
        raw = self.raw
        for row in self.rows:
            if any((cells := raw.records[row].cells)[len(self.headings) :]):
                message = f"has {len(cells)} cells, but the header has {len(self.headings)}"
                raise raw.refusal(row, message)
        # R's short header, once a spreadsheet has saved it, ends with an empty cell instead.
        cells = raw.records[self.header].cells
        if self.header < 0 or self.key or len(cells) != raw.width or cells[-1]:
            return
        if all(raw.columns[-1][row] for row in self.rows) and not names_samples(cells[0]):
            message = (
                f"{cells[0]!r} stands above the samples' names and the last column has no name. "
                "Name it, or move the header one cell to the right if it is out of step."
            )
            raise raw.refusal(self.header, message)
