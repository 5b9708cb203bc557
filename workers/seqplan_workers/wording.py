"""Wording that messages share, wherever they are written."""

from collections.abc import Iterable


def first_few(names: Iterable[str], most: int) -> str:
    """Name the first `most`, and count the rest: "a, b and 3 more"."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
