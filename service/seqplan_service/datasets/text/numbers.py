"""Numbers as spreadsheets write them, with either decimal mark and grouped thousands."""

import re
import unicodedata
from functools import lru_cache

_SPACERS = " '’"  # between thousands, in any country


def _pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{grouping}{_SPACERS}]\d{{2,3}})*[{grouping}{_SPACERS}]\d{{3}})"
    return re.compile(rf"[+-]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PLAIN = {
    ".": str.maketrans("", "", "," + _SPACERS),
    ",": str.maketrans(",", ".", "." + _SPACERS),
}


@lru_cache(maxsize=1 << 16)
def read_number(text: str, mark: str) -> float | None:
    """Return the value under one decimal mark, or None if it is no number that way."""
    if text.isdecimal():
        return float(text)
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    return float(text.translate(_TO_PLAIN[mark])) if _PATTERNS[mark].fullmatch(text) else None


def looks_numeric(text: str) -> bool:
    return read_number(text, ".") is not None or read_number(text, ",") is not None


def mark_shown_by(text: str) -> str | None:
    """Return the decimal mark if this number can be read with one of them only."""
    if "." not in text and "," not in text:
        return None
    readable = [mark for mark in _PATTERNS if read_number(text, mark) is not None]
    return readable[0] if len(readable) == 1 else None
