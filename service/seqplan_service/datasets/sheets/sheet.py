"""The sample sheet, and its match to the samples."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seqplan_service.datasets.names import unify
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.refusal import listed, refusal, sole
from seqplan_service.datasets.sheets.annotation import Annotation, MatchedRows
from seqplan_service.datasets.sheets.matching import (
    Aliases,
    Matching,
    match,
    names_within,
    shortenings,
)
from seqplan_service.datasets.sheets.raw_sheet import RawSheet
from seqplan_service.datasets.text.delimited import Delimited
from seqplan_service.datasets.vocabulary import names_samples
from seqplan_workers.dataset import FEWEST_PER_CLASS, column_name

_MOST_LINES_TO_TURN = 1_000


class _Attempt(NamedTuple):
    raw: RawSheet
    matchings: dict[int, Matching]  # by column

    @property
    def matched(self) -> int:
        return max((len(matching.rows) for matching in self.matchings.values()), default=0)


def _with_shorter_names(as_written: _Attempt, samples: Aliases) -> Iterator[_Attempt]:
    """Try again without what the sheet or the counts add to the samples' names."""
    raw, own_names = as_written.raw, [aliases[0] for aliases in samples]
    ids = [key for key in as_written.matchings if len(set(raw.columns[key])) >= len(samples)]
    for key in ids:
        for entries in shortenings(raw.columns[key]):
            yield _Attempt(raw.with_column(key, entries), {key: match(samples, entries)})
    for names in shortenings(own_names):
        shorter = [[name] for name in names]
        yield _Attempt(raw, {key: match(shorter, raw.columns[key]) for key in ids})
    for key in (key for key in ids if not as_written.matchings[key].rows):
        entries = names_within(raw.columns[key], own_names)
        yield _Attempt(raw.with_column(key, entries), {key: match(samples, entries)})


class Sheet:
    """A sheet before it is known which column names the samples."""

    def __init__(self, text: Delimited) -> None:
        self._name, self._raw = text.name, RawSheet.of(text)

    def share_named(self, names: Sequence[str]) -> float:
        """The share of these names that one of the columns holds."""
        aliases, best = [[name] for name in dict.fromkeys(names)], 0
        for column in self._raw.columns:
            if best < len(aliases):
                best = max(best, len(match(aliases, column).rows))
        return best / max(len(names), 1)

    def names_beside(self, name: str, others: Sequence[str]) -> bool:
        """Whether the column that holds most of the others holds this name too."""
        if not self.share_named([name]):
            return False
        with_it = self.share_named([*others, name]) * (len(others) + 1)
        return round(with_it) > round(self.share_named(others) * len(others))

    def holds(self, names: Sequence[str]) -> set[str]:
        """Those of these names that stand, as written, in the column that has most of them."""
        found = (set(names).intersection(column) - {""} for column in self._raw.columns)
        best = max(found, key=len)
        return best if len(best) > 1 else set()

    def has_row_for_each(self, names: Sequence[str]) -> bool:
        """Whether one column holds each of these names exactly once."""
        wanted = sorted(set(names))
        held = (sorted(filter(set(wanted).__contains__, column)) for column in self._raw.columns)
        return len(wanted) > 1 and wanted in held

    def annotate(self, samples: Aliases, options: ReadOptions, ordered: bool) -> Annotation:
        """Match by name. Only a bare list of labels, for `ordered` samples, goes by position."""
        attempts = self._attempts(samples, options)
        best = next(attempts)
        if best.matched <= len(samples) / 2 and (labels := self._raw.bare_list()):
            return self._by_position(labels, len(samples), options, ordered)
        rows_below = [record for record in self._raw.records if not record.is_comment][1:]
        if not rows_below and not best.matched:
            raise refusal("sheet", f"{self._name} has a header but no rows of samples")
        if not any(map(any, samples)):
            message = f"the counts have no sample names to match to {self._name}. Add them."
            raise refusal("sheet", message)
        while best.matched < len(samples) and (attempt := next(attempts, None)):
            best = max(best, attempt, key=lambda attempt: attempt.matched)
        return self._by_name(self._matched_rows(best, samples, options), samples, options)

    def _attempts(self, samples: Aliases, options: ReadOptions) -> Iterator[_Attempt]:
        """Read the sheet as it is, and then in ways that are further and further from that."""
        raw = self._raw
        keys = list(range(raw.width))
        if options.sample_column:
            _, headings = raw.header(min(len(raw.records), 20), options)
            keys = [headings.index(column_name(headings, options.sample_column, "sample_column"))]
        plain = _Attempt(raw, {key: match(samples, raw.columns[key]) for key in keys})
        yield plain
        as_written = [plain]
        if len(samples) / 2 < raw.width and len(raw.records) <= _MOST_LINES_TO_TURN:
            turned = raw.turned()
            matchings = dict(enumerate(match(samples, own) for own in turned.columns))
            as_written.append(_Attempt(turned, matchings))
            yield as_written[-1]
        for attempt in as_written:
            yield from _with_shorter_names(attempt, samples)
        # A row for each donor, whose name is in those of its libraries.
        unique = [key for key in keys if len(set(raw.columns[key])) == len(raw.records)]
        shared = {key: match(samples, raw.columns[key], sharing=True) for key in unique}
        yield _Attempt(
            raw,
            {
                key: found
                for key, found in shared.items()
                if len(found.rows) == len(samples)
                and len(set(found.rows.values())) >= FEWEST_PER_CLASS
            },
        )

    def _matched_rows(
        self, attempt: _Attempt, samples: Aliases, options: ReadOptions
    ) -> MatchedRows:
        raw, most = attempt.raw, attempt.matched
        best = {key: found for key, found in attempt.matchings.items() if len(found.rows) == most}
        first = min(min(found.rows.values(), default=len(raw.records)) for found in best.values())
        header, headings = raw.header(first, options)
        if most < len(samples):
            key, found = next(iter(best.items()))
            raise self._unmatched(samples, raw.columns[key], headings, found)
        key = self._key_column(best, headings)
        rows = [best[key].rows[sample] for sample in range(len(samples))]
        return MatchedRows(raw, header, headings, key, rows)

    def _key_column(self, full: dict[int, Matching], headings: list[str]) -> int:
        def says_so(index: int) -> bool:
            return index < len(headings) and names_samples(headings[index])

        def rank(index: int) -> tuple[int, bool]:
            return full[index].looseness, not says_so(index)

        best, *others = sorted(full, key=rank)
        for other in others:
            # Row numbers can match more closely than the column that is meant.
            is_rival = rank(other) == rank(best) or says_so(other) > says_so(best)
            if is_rival and full[other].rows != full[best].rows:
                message = (
                    f"columns {best + 1} and {other + 1} of {self._name} both name the "
                    "samples, in different orders. Choose the one that is meant."
                )
                raise refusal("sheet", message, "sample_column")
        if best >= len(headings):
            raise refusal("sheet", f"the header of {self._name} is shorter than its rows")
        return min(index for index in full if full[index].rows == full[best].rows)

    def _by_name(self, found: MatchedRows, samples: Aliases, options: ReadOptions) -> Annotation:
        columns, keys, heading = found.columns(options.label), found.keys, found.headings[found.key]
        label = next(iter(columns)) if found.header < 0 and len(columns) == 1 else None
        where = heading if heading.startswith("column ") else f"column {heading!r}"
        notes = [f"Samples were matched by name to the sheet's {where}."]
        pairs = zip(samples, keys, strict=True)
        if changed := [f"{aliases[0]} is {key}" for aliases, key in pairs if key not in aliases]:
            notes.append(f"Names that differ from the sheet's: {listed(changed, 4)}.")
        if extra := sorted(set(found.raw.columns[found.key][found.header + 1 :]) - {"", *keys}):
            notes.append(f"Rows of the sheet that have no counts, left out: {listed(extra)}.")
        if len(set(keys)) < len(keys):
            columns = {"donor": keys} | columns
            notes.append("Libraries that share a row of the sheet have one 'donor'.")
        return Annotation(columns, notes, found.sample_names(columns), label)

    def _by_position(
        self, values: list[str], samples: int, options: ReadOptions, ordered: bool
    ) -> Annotation:
        name, values = options.label or "label", unify(values)
        if len(values) == samples + 1 and values.count(values[0]) == 1:
            name, values = options.label or values[0], values[1:]
        if not ordered or len(values) != samples:
            reason = f"there are {samples} samples" if ordered else "the files have no order"
            message = (
                f"{self._name} is a bare list of {len(values)} labels, but {reason}. "
                "Add a column of sample names."
            )
            raise refusal("sheet", message)
        note = (
            f"{self._name} is a bare list with no sample names, so its labels were taken in "
            "the order of the table's samples. Check that this is their order."
        )
        return Annotation({name: values}, [note], label=name)

    def _unmatched(
        self, samples: Aliases, entries: list[str], headings: list[str], found: Matching
    ) -> Exception:
        missing = [aliases[0] for sample, aliases in enumerate(samples) if sample not in found.rows]
        used = {"", *headings, *(entries[row] for row in found.rows.values())}
        spare = [name for name in entries if name not in used]
        message = (
            f"{len(missing)} of the {len(samples)} samples did not match exactly one row of "
            f"{self._name}: {listed(missing, 20)}. "
            + (f"Its unused names are: {listed(spare)}. " if spare else "")
            + "Correct the names, or leave these samples out."
        )
        return refusal("sheet", message, "ignore", sole(missing))
