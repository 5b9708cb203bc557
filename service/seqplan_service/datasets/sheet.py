"""The sample sheet, and its match to the samples."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from seqplan_service.datasets.delimited import Delimited, Record
from seqplan_service.datasets.limits import MAX_SHEET_COLUMNS
from seqplan_service.datasets.names import Matching, match, tidy, unify
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.refusal import listed, refusal, sole
from seqplan_service.datasets.vocabulary import ANY_NAME, SAMPLE_NAME, SAMPLE_TRAIT, plain
from seqplan_workers.models.resample.cohort import column_name

Aliases = Sequence[Sequence[str]]  # for each sample, its short name and then any others

# A sample sequenced in several runs has a row for each, which differ in such columns.
_PER_RUN = re.compile(
    r"(fastq|file|bam|lane|run|flowcell).*|.*(path|md5|bytes|(read|base)count|bases|spots|spotlen)"
)
_NUMBER_OR_PATH = re.compile(r"^[\d\W]+$|[/\\]|\.(gz|bam|txt|tab|sf)$")


@dataclass(frozen=True)
class Annotation:
    """What the sheet says of each sample, in the samples' order."""

    columns: dict[str, list[str]]
    notes: list[str]
    names: list[str] | None = None  # the sheet's own names for the samples
    label: str | None = None  # the column, where the sheet holds nothing else


class Sheet:
    """A sheet before it is known which line is its header and which column names the samples."""

    def __init__(self, text: Delimited) -> None:
        self.text = text
        self.records = [
            Record(line, [tidy(cell) for cell in cells])
            for line, cells in text.records(text.data, 1)
        ]
        if not self.records:
            raise refusal("sheet", f"{text.name} is empty")
        self.width = max(len(record.cells) for record in self.records)
        if self.width > MAX_SHEET_COLUMNS or self.width * len(self.records) > len(text.data) * 20:
            message = f"{text.name} has {self.width:,} columns: too many for a sample sheet"
            raise refusal("sheet", message)

    def share_named(self, names: Sequence[str]) -> float:
        """The share of these names that one of the columns holds."""
        aliases, best = [[name] for name in dict.fromkeys(names)], 0
        for column in self._columns:
            if best < len(aliases):
                best = max(best, len(match(aliases, column).rows))
        return best / max(len(names), 1)

    def holds(self, names: Sequence[str]) -> set[str]:
        """Those of these names that stand, as written, in the column that has most of them."""
        best = max((set(names).intersection(column) - {""} for column in self._columns), key=len)
        return best if len(best) > 1 else set()

    def annotate(self, samples: Aliases, options: ReadOptions, ordered: bool) -> Annotation:
        """Match by name. Only a bare list of labels, for `ordered` samples, goes by position."""
        matchings = self._matchings(samples, options)
        most = max(len(matching.rows) for matching in matchings.values())
        if most <= len(samples) / 2 and (labels := self._bare_list()):
            return self._by_position(labels, len(samples), options, ordered)
        best = {index: found for index, found in matchings.items() if len(found.rows) == most}
        first_row = min(
            min(found.rows.values(), default=len(self.records)) for found in best.values()
        )
        header, names = self._header(first_row, options)
        if not any(map(any, samples)):
            message = f"the counts have no sample names to match to {self.text.name}. Add them."
            raise refusal("sheet", message)
        if most < len(samples):
            raise self._unmatched(samples, names, *next(iter(best.items())))
        key = self._key_column(best, names)
        rows = [best[key].rows[sample] for sample in range(len(samples))]
        columns = self._values(key, rows, header, names)
        own = [self._columns[key][row] for row in rows]
        where = (
            f"column {key + 1}" if names[key].startswith("column ") else f"column {names[key]!r}"
        )
        notes = [f"Samples were matched by name to the sheet's {where}."]
        changed = [
            f"{a[0]} is {name}" for a, name in zip(samples, own, strict=True) if name not in a
        ]
        if changed:
            notes.append(f"Names that differ from the sheet's: {listed(changed, 4)}.")
        if extra := sorted(set(self._columns[key][header + 1 :]) - {"", *own}):
            notes.append(f"Rows of the sheet that have no counts, left out: {listed(extra)}.")
        label = next(iter(columns)) if header < 0 and len(columns) == 1 else None
        is_file = any(re.search(r"[/\\]|\.[a-z]{2,6}$", name) for name in own)
        return Annotation(columns, notes, None if is_file else own, label)

    @cached_property
    def _columns(self) -> list[list[str]]:
        rows = [cells + [""] * (self.width - len(cells)) for _, cells in self.records]
        return [list(column) for column in zip(*rows, strict=True)]

    def _matchings(self, samples: Aliases, options: ReadOptions) -> dict[int, Matching]:
        candidates = list(range(self.width))
        if options.sample_column:
            _, names = self._header(min(len(self.records), 20), options)
            wanted = column_name(names, options.sample_column, "sample_column")
            candidates = [names.index(wanted)]
        return {index: match(samples, self._columns[index]) for index in candidates}

    def _header(self, first_row: int, options: ReadOptions) -> tuple[int, list[str]]:
        """Return the header's position, -1 if there is none, and a name for every column."""
        asked = {plain(name) for name in (options.label, options.sample_column) if name}

        def score(row: int) -> tuple[int, ...]:
            names = {plain(cell) for cell in self.records[row].cells} - {""}
            known = sum(bool(SAMPLE_NAME.fullmatch(n) or SAMPLE_TRAIT.fullmatch(n)) for n in names)
            worded = sum(
                not _NUMBER_OR_PATH.search(cell) for cell in self.records[row].cells if cell
            )
            return len(names & asked), known, worded, -row

        if first_row == 0:
            names = ["sample", options.label or "label"] if self.width == 2 else [""] * self.width
            header = -1
        else:
            header = max(range(min(first_row, 50)), key=score)
            names = list(self.records[header].cells)
            names[0] = names[0].lstrip("# ")
            below = [cells for _, cells in self.records[header + 1 :]]
            longer = [cells for cells in below if len(cells) == len(names) + 1]
            if len(longer) > len(below) / 2 and any(cells[-1] for cells in longer):
                names.insert(0, "")  # R leaves out the first cell
        return header, [name or f"column {place}" for place, name in enumerate(names, start=1)]

    def _key_column(self, full: dict[int, Matching], names: list[str]) -> int:
        def says_so(index: int) -> bool:
            return index < len(names) and _names_samples(names[index])

        def rank(index: int) -> tuple[int, bool]:
            return full[index].looseness, not says_so(index)

        best, *others = sorted(full, key=rank)
        for other in others:
            # Row numbers can match more closely than the column that is meant.
            is_rival = rank(other) == rank(best) or says_so(other) > says_so(best)
            if is_rival and full[other].rows != full[best].rows:
                message = (
                    f"columns {best + 1} and {other + 1} of {self.text.name} both name the "
                    "samples, in different orders. Choose the one that is meant."
                )
                raise refusal("sheet", message, "sample_column")
        if best >= len(names):
            raise refusal("sheet", f"the header of {self.text.name} is shorter than its rows")
        agreeing = [index for index in full if full[index].rows == full[best].rows]
        return min(agreeing)

    def _values(
        self, key: int, rows: list[int], header: int, names: list[str]
    ) -> dict[str, list[str]]:
        repeats = defaultdict(list)
        for row, name in enumerate(self._columns[key]):
            repeats[name].append(row)
        runs = [repeats[self._columns[key][row]] for row in rows]
        for line, cells in (self.records[row] for row in rows):
            if any(cells[len(names) :]):
                message = f"has {len(cells)} cells, but the header has {len(names)}"
                raise self.text.refusal(line, message)
        self._refuse_shifted_header(key, rows, header)
        columns: dict[str, list[str]] = {}
        for index, name in enumerate(names[: self.width]):
            if _PER_RUN.fullmatch(plain(name)):
                column = self._columns[index]
                values = unify([" + ".join(sorted({column[row] for row in own})) for own in runs])
            else:
                self._refuse_disagreement(key, index, name, runs)
                values = unify([self._columns[index][row] for row in rows])
            if columns.get(name, values) != values:
                raise self.text.refusal(
                    self.records[header].line, f"two columns are named {name!r}"
                )
            if index != key and (any(values) or not name.startswith("column ")):
                columns[name] = values
        return columns

    def _refuse_disagreement(self, key: int, index: int, name: str, runs: list[list[int]]) -> None:
        column = unify(self._columns[index])
        for first, *others in runs:
            if clash := [row for row in others if column[row] != column[first]]:
                message = (
                    f"repeated sample {self._columns[key][first]!r}: its {name} is "
                    f"{column[clash[0]]!r} here, but {column[first]!r} on line "
                    f"{self.records[first].line}"
                )
                raise self.text.refusal(self.records[clash[0]].line, message)

    def _refuse_shifted_header(self, key: int, rows: list[int], header: int) -> None:
        """R's short header, once a spreadsheet has saved it, ends with an empty cell instead."""
        line, cells = self.records[header]
        if header < 0 or key or len(cells) != self.width or cells[-1]:
            return
        if all(self._columns[-1][row] for row in rows) and not _names_samples(cells[0]):
            message = (
                f"{cells[0]!r} stands above the samples' names and the last column has no name. "
                "Name it, or move the header one cell to the right if it is out of step."
            )
            raise self.text.refusal(line, message)

    def _unmatched(
        self, samples: Aliases, names: list[str], key: int, found: Matching
    ) -> Exception:
        missing = [aliases[0] for sample, aliases in enumerate(samples) if sample not in found.rows]
        used = {self._columns[key][row] for row in found.rows.values()}
        spare = [name for name in self._columns[key] if name and name not in {*used, *names}]
        message = (
            f"{len(missing)} of the {len(samples)} samples did not match exactly one row of "
            f"{self.text.name}: {listed(missing, 20)}. "
            + (f"Its unused names are: {listed(spare)}. " if spare else "")
            + "Correct the names, or leave these samples out."
        )
        return refusal("sheet", message, "ignore", sole(missing))

    def _bare_list(self) -> list[str] | None:
        """Return the lines, if each is one value and values repeat as labels do."""
        text, records = self.text, self.records
        if text.separator == " ":
            records = list(replace(text, separator="\t").records(text.data, 1))
        if len(records) == 1:
            values = records[0].cells
        elif all(sum(map(bool, cells)) == 1 for _, cells in records):
            values = [tidy("".join(cells)) for _, cells in records]
        else:
            return None
        return values if len(set(values)) <= len(values) / 2 + 1 < len(values) else None

    def _by_position(
        self, values: list[str], samples: int, options: ReadOptions, ordered: bool
    ) -> Annotation:
        name, values = options.label or "label", unify(values)
        if len(values) == samples + 1 and values.count(values[0]) == 1:
            name, values = options.label or values[0], values[1:]
        if not ordered or len(values) != samples:
            reason = f"there are {samples} samples" if ordered else "the files have no order"
            message = (
                f"{self.text.name} is a bare list of {len(values)} labels, but {reason}. "
                "Add a column of sample names."
            )
            raise refusal("sheet", message)
        note = (
            f"{self.text.name} is a bare list with no sample names, so its labels were taken in "
            "the order of the table's samples. Check that this is their order."
        )
        return Annotation({name: values}, [note], label=name)


def _names_samples(heading: str) -> bool:
    return bool(SAMPLE_NAME.fullmatch(plain(heading)) or ANY_NAME.fullmatch(plain(heading)))
