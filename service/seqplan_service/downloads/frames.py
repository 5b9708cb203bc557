"""Tables as CSV or JSON."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pandas as pd

from seqplan_service.downloads.csv_text import to_csv


def write_frames(path: Path, frames: Iterator[pd.DataFrame], suffix: str) -> None:
    """Write the pieces of one table. A refusal comes with the first, so before any byte."""
    first = next(frames)
    with path.open("wb") as file:
        file.writelines((_csv if suffix == "csv" else _json)(chain([first], frames)))


def _csv(frames: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    for number, frame in enumerate(frames):
        yield to_csv(frame, header=number == 0)


def _json(frames: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    yield b"["
    for number, frame in enumerate(filter(len, frames)):
        rows = frame.to_json(orient="records", double_precision=15)[1:-1].encode()
        yield b"," + rows if number else rows
    yield b"]"
