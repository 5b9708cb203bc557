"""CSV in which users' text stays text when a spreadsheet opens it."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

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


def _cells(column: pd.Series) -> pa.Array:
    """Format each distinct value once: long tables mostly repeat their settings."""
    codes, distinct = pd.factorize(column)
    if column.dtype.kind in "fiu":
        text = pa.array(distinct).cast(pa.string())
    else:
        text = pa.array([_cell(value) for value in distinct], pa.string())
    return text.take(pa.array(codes, mask=codes < 0))


def to_csv(frame: pd.DataFrame, header: bool = True) -> bytes:
    """Write UTF-8, with numbers in full precision and missing values empty."""
    pieces = [(",".join(map(_cell, frame.columns)) + "\n").encode()] if header else []
    for start in range(0, len(frame), 100_000):
        cells = [_cells(column) for _, column in frame.iloc[start : start + 100_000].items()]
        lines = pc.binary_join_element_wise(*cells, ",", null_handling="replace")
        everything = pa.ListArray.from_arrays(np.array([0, len(lines)], np.int32), lines)
        pieces += [pc.binary_join(everything, "\n")[0].as_buffer().to_pybytes(), b"\n"]
    return b"".join(pieces)
