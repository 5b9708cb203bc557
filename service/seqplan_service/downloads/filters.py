"""Keeping the rows of a table that a query asks for, however it spells their values."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress

import pandas as pd

from seqplan_service.downloads.writers import Filters
from seqplan_service.tables.columns import possible_values
from seqplan_service.tables.source import JobResults
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.quantities import parse_reads
from seqplan_workers.wording import first_few

_MOST_NAMED = 30
_SETTING = re.compile(r"(\w+)\s*=\s*(.*?)\s*(?=,\s*\w+\s*=|\)\s*$)")


def filtered(
    results: JobResults, frames: Iterable[pd.DataFrame], filters: Filters
) -> Iterator[pd.DataFrame]:
    """Filter the pieces of one table. A bad filter is refused with the first piece.

    Settings and names are looked up in the study, not in the rows, so that a filter means the same
    in every piece and at any point of a run.
    """
    asked = defaultdict(list)
    for column, text in filters:
        asked[column].append(text)
    settled = None
    for frame in frames:
        if settled is None:
            settled = {name: _in_study(results, frame, name, asked[name]) for name in asked}
        for name, values in settled.items():
            column = frame[name]
            wanted = _in_rows(column, asked[name]) if values is None else values
            frame = frame[column.isin(wanted) | (column.isna() & (None in wanted))]
        yield frame


def _in_study(
    results: JobResults, frame: pd.DataFrame, column: str, texts: list[str]
) -> list[Hashable] | None:
    if column not in frame:
        known = ", ".join(frame.columns)
        raise SpecError(Problem(column, f"is not a column of this table, which has: {known}"))
    if (possible := possible_values(results, column)) is None:
        return None
    choices = _Choices(possible)
    if unknown := [repr(text) for text in texts if not choices.meant_by(text)]:
        known = first_few((_text(value) or "(empty)" for value in possible), _MOST_NAMED)
        message = f"this job has no {first_few(unknown, _MOST_NAMED)}; it has: {known or 'none'}"
        raise SpecError(Problem(column, message))
    return [value for text in texts for value in choices.meant_by(text)]


def _in_rows(column: pd.Series, texts: list[str]) -> list[Hashable]:
    if column.dtype.kind in "fiu":
        return [_measurement(column.name, text) for text in texts]
    choices = _Choices([None, *column.dropna().unique()])
    return [value for text in texts for value in choices.meant_by(text)]


def _measurement(column: str, text: str) -> float | None:
    try:
        return float(text) if text else None
    except ValueError:
        raise SpecError(Problem(column, f"holds numbers; got {text!r}")) from None


class _Choices:
    """The values that a column can hold, by what a user may call them."""

    def __init__(self, values: Sequence[Hashable]) -> None:
        self._by_meaning = defaultdict(list)
        for value in values:
            self._by_meaning[_meaning(_text(value))].append(value)

    def meant_by(self, text: str) -> list[Hashable]:
        """The closest fit wins: `lda` is plain LDA if there is one, or else every kind of LDA."""
        name, settings = meaning = _meaning(text)
        if same := self._by_meaning.get(meaning):
            is_word = isinstance(name, str)  # the genes Actb and ACTB can share a table
            return [text] if is_word and text in same else same
        return [
            value
            for (other, its_settings), values in self._by_meaning.items()
            if other == name and settings <= its_settings
            for value in values
        ]


def _meaning(text: str) -> tuple[Hashable, frozenset[Hashable]]:
    """Take `svm(kernel=linear, cost=1)` as a name with its settings, in any order."""
    name, _, rest = text.partition("(")
    if not (settings := _SETTING.findall(rest)):
        name = text
    return _plain(name), frozenset((_plain(key), _plain(value)) for key, value in settings)


def _plain(text: str) -> Hashable:
    """An amount is its lowest and highest value; a word loses its case and what divides it."""
    with suppress(ValueError):
        return float(text), float(text)
    with suppress(ValueError):
        return parse_reads(text)
    return re.sub(r"[\s_-]", "", text).casefold() or text


def _text(value: Hashable) -> str:
    return "" if value is None else str(value)
