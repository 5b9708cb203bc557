"""CSV in which users' text stays text when a spreadsheet opens it.

`pyarrow.csv` can only quote all text or none, and formats each repeated setting anew: on the
replicates it takes half as long again. So Arrow formats the cells here, and joins them.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from seqplan_workers.arrays import Array

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]\s*\S")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?%?", re.ASCII)
# Besides the comma: a spreadsheet set to split at semicolons or tabs would start a new cell there.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def safe_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula; -0.5 and + stay."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _cell(value: object) -> str:
    text = safe_text(value) if isinstance(value, str) else str(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def csv_line(values: Iterable[object]) -> bytes:
    """Join text, or whole numbers, into a line without its end."""
    return ",".join(map(_cell, values)).encode()


def _joined(lines: pa.Array) -> pa.Buffer:
    everything = pa.ListArray.from_arrays(np.array([0, len(lines)], np.int32), lines)
    return pc.binary_join(everything, "\n")[0].as_buffer()


def _numbers(values: Array) -> pa.Array:
    return pa.array(values).cast(pa.string())


@lru_cache(256, typed=True)
def _constant_float(value: float) -> str:
    return _numbers(np.array([value + 0]))[0].as_py()  # -0 becomes 0, which it is cached as


def _cells(column: pd.Series) -> pa.Array | str:
    """Format each distinct value once, as tables mostly repeat their settings; a constant alone."""
    values, kind = column.values, column.dtype.kind
    if isinstance(values, np.ndarray) and (values == values[0]).all():
        if values[0] is None:
            return ""
        return _constant_float(values[0]) if kind == "f" else _cell(values[0])
    codes, distinct = pd.factorize(values)
    if kind in "fiu":
        text = _numbers(np.asarray(distinct))
    else:
        text = pa.array([_cell(value) for value in distinct.tolist()], pa.string())
    return text.take(pa.array(codes, mask=codes < 0))


def _lines(frame: pd.DataFrame) -> pa.Array:
    parts: list[pa.Array | str] = []
    for _, column in frame.items():
        cells = _cells(column)
        if parts and isinstance(cells, str) and isinstance(parts[-1], str):
            cells = f"{parts.pop()},{cells}"
        parts.append(cells)
    lines = pc.binary_join_element_wise(*parts, ",", null_handling="replace")
    return lines if isinstance(lines, pa.Array) else pa.repeat(lines, len(frame))


def to_csv(frame: pd.DataFrame, header: bool = True) -> bytes:
    """Write UTF-8, with numbers in full precision and missing values empty."""
    pieces = [csv_line(frame.columns.tolist()), b"\n"] if header else []
    for start in range(0, len(frame), 100_000):
        pieces += [_joined(_lines(frame.iloc[start : start + 100_000])), b"\n"]
    return b"".join(pieces)
