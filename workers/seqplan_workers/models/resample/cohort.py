"""The samples of a dataset that a scenario uses, with their donors and batches."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, field_validator

from seqplan_workers.arrays import Array, Floats, Indices, Labels, as_labels
from seqplan_workers.dataset import FEWEST_PER_CLASS, Dataset, DatasetFacts, column_name, is_blank
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.models.base import DataModel, Prepared
from seqplan_workers.models.chance import Signal
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.quantities import Depth, one_depth

NO_GROUP = "none"


def means_no_group(value: object) -> bool:
    return isinstance(value, str) and value.strip().lower() == NO_GROUP


@dataclass(frozen=True)
class Cohort:
    """Every array has one entry for each sample that is kept. Positions count those samples."""

    rows: Indices  # in the dataset
    labels: Labels
    library_sizes: Floats
    groups: Indices | None = None  # 0, 1, ...: the donors
    batches: Indices | None = None  # 0, 1, ...
    dropped: tuple[str, ...] = ()  # the libraries that `min_reads` left out

    @property
    def sizes(self) -> ClassSizes:
        return count_classes(self.labels)

    @property
    def classes(self) -> int:
        return len(self.sizes)

    @property
    def donors(self) -> Indices:
        """Number what is independent: each donor, or without groups each sample."""
        return np.arange(len(self.rows)) if self.groups is None else self.groups

    @cached_property
    def donor_classes(self) -> Array:
        """Donor × class: how many samples."""
        return cross_table(self.donors, self.labels)

    @property
    def class_donors(self) -> ClassSizes:
        """How many donors give samples of each class."""
        return tuple(np.count_nonzero(self.donor_classes, axis=0).tolist())

    @property
    def paired(self) -> bool:
        """Whether most donors give samples of every class."""
        return bool(self.donor_classes.all(axis=1).mean() > 0.5)

    @property
    def batch_numbers(self) -> Indices:
        """Without batches, all samples are in one."""
        return np.zeros_like(self.rows) if self.batches is None else self.batches

    @property
    def batch_count(self) -> int:
        return int(self.batch_numbers.max()) + 1

    @property
    def batch_classes(self) -> Array:
        """Batch × class: how many samples."""
        return cross_table(self.batch_numbers, self.labels)

    @property
    def separable(self) -> bool:
        """Whether class can be told from batch.

        Two classes can be compared if enough of their samples share batches, or through a third.
        """
        table = self.batch_classes
        shared = np.minimum(table[:, :, None], table[:, None]).sum(axis=0) >= FEWEST_PER_CLASS
        return self.batches is None or bool(np.linalg.matrix_power(shared, self.classes).all())

    @property
    def matchable(self) -> bool:
        """Whether the batches hold enough sets of one sample of each class for matched splits."""
        return self.batches is None or bool(
            self.batch_classes.min(axis=1).sum() >= FEWEST_PER_CLASS
        )

    def centred(self, values: Floats) -> Floats:
        """Take each batch's mean from values that have a row for each sample."""
        members = np.eye(self.batch_count)[self.batch_numbers]
        return values - members @ ((members / members.sum(axis=0)).T @ values)

    def take(self, positions: Indices) -> Self:
        """Return the cohort of some of these samples."""
        return replace(
            self,
            rows=self.rows[positions],
            labels=self.labels[positions],
            library_sizes=self.library_sizes[positions],
            groups=None if self.groups is None else number(self.groups[positions]),
            batches=None if self.batches is None else number(self.batches[positions]),
        )

    def shuffled(self, random: np.random.Generator) -> Self:
        """Permute the labels, keeping what ties them to donors and batches.

        A donor trades its classes whole, with donors that give as many and are from the same
        batches. Its samples of one batch then trade labels among themselves.
        """
        donors, given = self.donors, self.donor_classes > 0
        partners = _permute_within(np.arange(len(given)), self._donor_blocks, random)
        # A donor's first class becomes its partner's first, and so on.
        places = given.cumsum(axis=1)[donors, self.labels] - 1
        traded = np.argsort(~given, axis=1, kind="stable")[partners[donors], places]
        inside = donors * self.batch_count + self.batch_numbers
        return replace(self, labels=as_labels(_permute_within(traded, inside, random)))

    @cached_property
    def _donor_blocks(self) -> Indices:
        batches = np.zeros((len(self.donor_classes), self.batch_count), dtype=bool)
        batches[self.donors, self.batch_numbers] = True
        kinds = np.column_stack([np.count_nonzero(self.donor_classes, axis=1), batches])
        return number([kind.tobytes() for kind in kinds])


class CohortModel(DataModel):
    """The fields that every model of a dataset has."""

    dataset: str = Field(min_length=1, max_length=200)
    """The id of an uploaded dataset."""
    group: str | None = Field(None, min_length=1, max_length=200)
    """The sheet column that names each sample's donor. A donor's samples are never separated.
    Unless given, it is the column that `inspect` names as the donors; `none` does without."""
    batch: str | None = Field(None, min_length=1, max_length=200)
    """The sheet column that names each sample's batch. Labels are shuffled within batches."""
    min_reads: Depth | None = None
    """Leave out libraries with fewer reads than this, such as 100K."""

    @field_validator("group")
    @classmethod
    def _none_is_no_group(cls, group: str | None) -> str | None:
        return None if means_no_group(group) else group

    @property
    def tests_whole_dataset(self) -> bool:
        """Whether its results say what a pipeline that is fitted to all the samples is worth."""
        return False

    def cohort(self, facts: DatasetFacts) -> Cohort:
        return cohort_of(facts, self.group, self.batch, self.min_reads)

    def preparation(self) -> str:
        settings = repr((self.dataset, self.group, self.batch, self.min_reads))
        return f"{self.name}-{derive_key(0, settings):016x}"

    def prepare(self, dataset: Dataset, seed: int) -> Prepared:
        return Signal.of(dataset.counts, self.cohort(dataset.facts)).arrays()


def cohort_of(
    facts: DatasetFacts,
    group: str | None = None,
    batch: str | None = None,
    min_reads: float | str | None = None,
) -> Cohort:
    """Choose the samples, or raise SpecError if what is left cannot be validated."""
    try:
        least = float(one_depth(min_reads) or 0)  # type: ignore[arg-type]
    except ValueError as error:
        raise SpecError(Problem("data.min_reads", str(error))) from error
    sizes = np.asarray(facts.library_sizes, dtype=np.float64)
    rows = np.flatnonzero(sizes >= least)
    labels = as_labels(facts.labels)[rows]
    left = count_classes(labels, len(facts.classes))
    _require_enough(facts, left, "min_reads" if least else "dataset", "samples")
    cohort = Cohort(
        rows=rows,
        labels=labels,
        library_sizes=sizes[rows],
        groups=None if group is None else _column_codes(facts, rows, "group", group),
        batches=None if batch is None else _column_codes(facts, rows, "batch", batch),
        dropped=tuple(facts.samples[row] for row in np.flatnonzero(sizes < least)),
    )
    _require_enough(facts, cohort.class_donors, "group", f"values of {group!r}")
    return cohort


def count_classes(labels: Labels, classes: int = 2) -> ClassSizes:
    return tuple(np.bincount(labels, minlength=classes).tolist())


def cross_table(codes: Indices, labels: Labels) -> Array:
    """Code × class: how many samples."""
    classes = max(int(labels.max()) + 1, 2)
    cells = np.bincount(classes * codes + labels, minlength=classes * (codes.max() + 1))
    return cells.reshape(-1, classes)


def number(values: Array | list[str] | list[bytes]) -> Indices:
    """Number the distinct values from 0, in sorted order."""
    return np.unique(values, return_inverse=True)[1]


def _permute_within(values: Array, blocks: Indices, random: np.random.Generator) -> Array:
    permuted = np.empty_like(values)
    shuffle = np.lexsort((random.random(len(values)), blocks))
    permuted[np.argsort(blocks, kind="stable")] = values[shuffle]
    return permuted


def _column_codes(facts: DatasetFacts, rows: Indices, field: str, column: str) -> Indices:
    values = facts.columns[column_name(list(facts.columns), column, f"data.{field}")]
    if blank := [facts.samples[row] for row in rows if is_blank(values[row])]:
        gaps = ", ".join(blank[:10])
        message = f"column {column!r} has no value for {gaps}. Fill it in, or do without it."
        way_out = ("group", NO_GROUP) if field == "group" else ()
        raise SpecError(Problem(f"data.{field}", message, *way_out))
    return number([values[row] for row in rows])


def _require_enough(facts: DatasetFacts, sizes: ClassSizes, field: str, things: str) -> None:
    for name, size in zip(facts.classes, sizes, strict=True):
        if size < FEWEST_PER_CLASS:
            message = (
                f"class {name!r} is left with {size} {things}, too few to validate: "
                f"each class needs {FEWEST_PER_CLASS}"
            )
            if field == "group":
                message += ". If they are not donors, do without them."
                raise SpecError(Problem("data.group", message, "group", NO_GROUP))
            raise SpecError(Problem(f"data.{field}", message))
