"""Tables as CSV or JSON, filtered by their columns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pandas as pd

from seqplan_service.downloads.csv_text import to_csv
from seqplan_service.downloads.writers import Filters
from seqplan_workers.errors import Problem, SpecError


def write_frames(path: Path, frames: Iterable[pd.DataFrame], suffix: str, filters: Filters) -> None:
    """Write the pieces of one table. A bad filter is refused before the first byte."""
    kept = (_filtered(frame, filters) for frame in frames)
    first = next(kept)
    with path.open("wb") as file:
        file.writelines((_csv if suffix == "csv" else _json)(chain([first], kept)))


def _csv(frames: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    for number, frame in enumerate(frames):
        yield to_csv(frame, header=number == 0)


def _json(frames: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    yield b"["
    for number, frame in enumerate(filter(len, frames)):
        rows = frame.to_json(orient="records", double_precision=15)[1:-1].encode()
        yield b"," + rows if number else rows
    yield b"]"


def _filtered(frame: pd.DataFrame, filters: Filters) -> pd.DataFrame:
    wanted = defaultdict(list)
    for column, value in filters:
        wanted[column].append(value)
    for column, values in wanted.items():
        if column not in frame:
            known = ", ".join(frame.columns)
            raise SpecError(Problem(column, f"is not a column of this table, which has: {known}"))
        frame = frame[_matches(frame[column], values)]
    return frame


def _matches(column: pd.Series, values: list[str]) -> pd.Series:
    """A query holds only text: `60` matches 60, 60.0 and "60", and nothing matches a blank."""
    distinct = pd.Series(column.dropna().unique(), dtype=object)
    texts = pd.Series(values)
    numbers = pd.to_numeric(texts, errors="coerce").dropna()
    same_text = distinct.astype(str).isin(texts)
    same_number = pd.to_numeric(distinct, errors="coerce").isin(numbers)
    return column.isin(distinct[same_text | same_number]) | (column.isna() & ("" in values))
