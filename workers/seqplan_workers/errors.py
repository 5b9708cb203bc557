"""The two ways in which the science says no: to a spec, and to one fit."""

from typing import NamedTuple


class Problem(NamedTuple):
    """One fault in a request: the dotted name of the field, and what is wrong with its fix.

    The message names no flag. Where an option mends the fault, each interface words that itself.
    """

    field: str
    message: str
    option: str | None = None  # such as "min_reads"
    value: str | list[str] | None = None  # to set it to, where that is known
    block: int | None = None  # from 0, where the field's section is a list of several

    def as_dict(self) -> dict[str, str | int]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    def __str__(self) -> str:
        block = "" if self.block is None else f" (block {self.block + 1})"
        return f"{self.field}{block}: {self.message}" if self.field else self.message


class SpecError(Exception):
    """The request cannot be carried out as written."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def under(self, section: str) -> "SpecError":
        """The same faults, where their fields stand in a section of a spec."""
        dotted = (".".join(filter(None, (section, each.field))) for each in self.problems)
        pairs = zip(self.problems, dotted, strict=True)
        return SpecError(*(problem._replace(field=field) for problem, field in pairs))

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class FitError(Exception):
    """A pipeline cannot be fitted to this replicate. It is counted as failed, with this reason.

    Keep numbers that vary between replicates out of the message: reasons are tallied by text.
    """
