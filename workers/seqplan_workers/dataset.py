"""A lab's own labelled counts, as the data models see them."""

from dataclasses import dataclass
from difflib import get_close_matches

from pydantic import BaseModel

from seqplan_workers.arrays import Array
from seqplan_workers.errors import Problem, SpecError

# Two to train on, so that a class has a variance, and one to test on.
FEWEST_PER_CLASS = 3
MOST_CLASSES = 20
_NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "nan", "<na>"})  # "null" is a genotype


class DatasetFacts(BaseModel, frozen=True):
    """All but the counts: enough to check a spec. Lists are in the order of the samples."""

    genes: int
    samples: list[str]
    labels: list[int]  # places in `classes`
    classes: tuple[str, ...]  # their names
    library_sizes: list[float]
    columns: dict[str, list[str]]  # the sample sheet, as text


@dataclass(frozen=True)
class Dataset:
    """The samples of the chosen classes."""

    facts: DatasetFacts
    gene_names: list[str]
    counts: Array  # samples × genes; integers, or floats for estimated counts


def is_blank(value: str) -> bool:
    """Whether a cell of a sample sheet says that there is no value."""
    return value.casefold() in _NO_VALUE


def column_name(columns: list[str], wanted: str, field: str) -> str:
    """Return a sheet column's own spelling, whatever the letter case in which it was asked for."""
    if wanted in columns:
        return wanted
    alike = [name for name in columns if name.casefold() == wanted.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    near = alike or get_close_matches(wanted, columns, n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    choice = f"Choose from: {', '.join(columns[:60])}." if columns else "There is none to choose."
    raise SpecError(Problem(field, f"the sample sheet has no column {wanted!r}.{hint} {choice}"))
