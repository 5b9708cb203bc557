"""A lab's own labelled counts, as the data models see them."""

from dataclasses import dataclass

from pydantic import BaseModel

from seqplan_workers.arrays import Array


class DatasetFacts(BaseModel, frozen=True):
    """All but the counts: enough to check a spec. Lists are in the order of the samples."""

    genes: int
    samples: list[str]
    labels: list[bool]  # True is class 1
    classes: tuple[str, str]  # the names of class 0 and class 1
    library_sizes: list[float]
    columns: dict[str, list[str]]  # the sample sheet, as text


@dataclass(frozen=True)
class Dataset:
    """The samples of the two chosen classes."""

    facts: DatasetFacts
    gene_names: list[str]
    counts: Array  # samples × genes; integers, or floats for estimated counts
