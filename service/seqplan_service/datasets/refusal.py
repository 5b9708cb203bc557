"""How a file is refused."""

from collections.abc import Iterable

from seqplan_workers.errors import Problem, SpecError


def refusal(field: str, message: str) -> SpecError:
    return SpecError(Problem(field, message))


def listed(names: Iterable[str], most: int = 12) -> str:
    """Name the first few, and count the rest."""
    names = [name if len(name) <= 120 else f"{name[:119]}…" for name in names]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
