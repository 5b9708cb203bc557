"""Sequencing depths as people write them: 25M, 25e6, 25,000,000 or 250K-300K."""

import re
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

MOST_READS = 10**10

_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "million": 10**6, "g": 10**9, "b": 10**9}
_AMOUNT = r"(\d{1,3}(?:,\d{3})+|\d*\.?\d+(?:e\+?\d{1,2})?) ?(million|[kmgb]?)"
_DEPTH = re.compile(rf"{_AMOUNT}(?: ?(?:-|–|to) ?{_AMOUNT})?")
_EXAMPLES = "a number of reads such as 25M, or a range such as 250K-300K"


def parse_reads(written: Any) -> tuple[float, float]:
    """Return the lowest and highest reads per sample; they are equal for a single number."""
    low, high = _ends(written)
    if not (1 <= low <= MOST_READS and 1 <= high <= MOST_READS):
        raise ValueError(f"must be between 1 and {format_reads(MOST_READS)} reads per sample")
    if low > high:
        raise ValueError("must give the lower end of the range first")
    return float(low), float(high)


def format_reads(low: float, high: float | None = None) -> str:
    """Write a depth or a range of depths in the short form that `parse_reads` takes."""
    if high is not None and high != low:
        return f"{format_reads(low)}-{format_reads(high)}"
    suffix = next((suffix for suffix in "GMK" if low >= _MULTIPLES[suffix.lower()]), "")
    return f"{low / _MULTIPLES[suffix.lower()]:.10g}{suffix}"


def _ends(written: Any) -> tuple[float, float]:
    match written:
        case int() | float():
            return written, written
        case [int() | float() as low, int() | float() as high]:
            return low, high
        case str() if found := _DEPTH.fullmatch(" ".join(written.lower().split())):
            first, first_unit, last, last_unit = found.groups()
            if last is None:
                last, last_unit = first, first_unit
            elif not first_unit and _amount(first, "") <= _amount(last, ""):
                first_unit = last_unit  # 20-30M means 20M-30M
            return _amount(first, first_unit), _amount(last, last_unit)
    raise ValueError(f"must be {_EXAMPLES}")


def _amount(digits: str, unit: str) -> float:
    return float(Decimal(digits.replace(",", "")) * _MULTIPLES[unit])


ReadRange = Annotated[tuple[float, float], BeforeValidator(parse_reads)]


def one_depth(value: object) -> object:
    if not isinstance(value, str):
        return value
    low, high = parse_reads(value)
    if low != high:
        raise ValueError("must be one number of reads, such as 500K, not a range")
    return low


Depth = Annotated[float, BeforeValidator(one_depth), Field(ge=1, le=1e12)]
