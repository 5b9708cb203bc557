"""How a file is refused."""

from collections.abc import Iterable

from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.wording import first_few


def refusal(
    field: str, message: str, option: str | None = None, value: str | list[str] | None = None
) -> SpecError:
    """Where an option mends the fault, the message ends by saying in words what it does."""
    return SpecError(Problem(field, message, option, value))


def listed(names: Iterable[str], most: int = 12) -> str:
    """Name the first few of the names in a file, which can be of any length."""
    return first_few((name if len(name) <= 120 else f"{name[:119]}…" for name in names), most)


def sole(names: list[str]) -> str | None:
    """The value for an option, if there is just one to give."""
    return names[0] if len(names) == 1 else None
