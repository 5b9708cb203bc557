"""Labelled samples whose values are drawn on request."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from functools import cached_property

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices, Labels, as_labels
from seqplan_workers.compiled import kernel
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.numerics.moments import ClassMoments, RunningSums

ALL_ROWS = slice(None)


def sample_numbers(sizes: ClassSizes) -> Indices:
    """The classes take the numbers in turn, so a larger study extends a smaller."""
    numbers = [np.arange(size) * len(sizes) + label for label, size in enumerate(sizes)]
    return np.sort(np.concatenate(numbers))


class Pool:
    """A matrix that several sets of samples are rows of, with the work that they share."""

    def __init__(self, matrix: Array) -> None:
        self.matrix = matrix
        self.transformed: dict[Hashable, Pool | None] = {}  # kept here by the engine
        self._summed, self._totals = np.empty(0, np.int64), np.zeros(matrix.shape[1])

    @cached_property
    def by_sample(self) -> Floats:
        """The matrix as kernels take it, with each sample's values side by side."""
        return np.ascontiguousarray(self.matrix, dtype=np.float64)

    @cached_property
    def sums(self) -> RunningSums:
        return RunningSums(self.by_sample)

    def mean(self, rows: Indices) -> Floats:
        """Each gene's mean. Rows that extend the last ones asked for add only what is new."""
        done = len(self._summed)
        if not np.array_equal(rows[:done], self._summed):
            self._totals[:], done = 0, 0
        for row in rows[done:]:
            self._totals += self.matrix[row]
        self._summed = rows
        return self._totals / len(rows)


class Samples(ABC):
    """Any rows and genes can be asked for, in any order; a cell's value never changes."""

    labels: Labels
    genes: int
    groups: Indices | None = None  # samples of one group (a donor) stay together in tuning folds

    @cached_property
    def classes(self) -> int:
        """How many classes there are. Training samples have some of each."""
        return max(int(self.labels.max()) + 1, 2)

    @abstractmethod
    def values(self, genes: Indices | None = None, rows: slice = ALL_ROWS) -> Floats:
        """Return samples × genes in either memory order, all genes by default. Do not change it."""

    def shortlist_by_t(self, count: int) -> Indices | None:
        """Return ascending genes that are sure to hold the `count` largest |t|, or None for all.

        A model that can rule genes out without holding its matrix overrides this.
        """
        return None

    def pooled(self) -> tuple[Pool, Indices] | None:
        """Return the pool that holds these samples, if there is one, and their rows in it."""
        return None

    @cached_property
    def held(self) -> "HeldSamples":
        """These samples in memory."""
        pool, members = self.pooled() or (Pool(self.values()), None)
        return HeldSamples(pool, self.labels, self.groups, members)


class HeldSamples(Samples):
    """Samples that are in memory: all rows of a matrix, or the `members` of a pool."""

    def __init__(
        self,
        source: Array | Pool,
        labels: Labels,
        groups: Indices | None = None,
        members: Indices | None = None,
    ) -> None:
        self.pool = source if isinstance(source, Pool) else Pool(source)
        self.labels = as_labels(labels)
        self.groups = groups
        self.genes = self.pool.matrix.shape[1]
        self.members = np.arange(len(self.pool.matrix)) if members is None else members

    def values(self, genes: Indices | None = None, rows: slice = ALL_ROWS) -> Floats:
        if genes is None:
            return np.asarray(rows_of(self.pool.matrix, self.members[rows]), dtype=np.float64)
        return cells(self.pool.matrix, self.members[rows], genes)

    def pooled(self) -> tuple[Pool, Indices]:
        return self.pool, self.members

    @property
    def held(self) -> "HeldSamples":
        return self

    @cached_property
    def mean_reads(self) -> Floats:
        """Each gene's mean count, before any transform."""
        return self.pool.mean(self.members)

    @cached_property
    def moments(self) -> ClassMoments:
        return self.pool.sums.moments(self.members, self.labels)


class TransformedSamples(HeldSamples):
    """Other samples' values after a transform."""

    def __init__(
        self, source: Floats | Pool, counted: Samples, members: Indices | None = None
    ) -> None:
        super().__init__(source, counted.labels, counted.groups, members)
        self._counted = counted

    @cached_property
    def mean_reads(self) -> Floats:
        return self._counted.held.mean_reads


def rows_of(matrix: Array, rows: Indices) -> Array:
    """Return some rows, without a copy if they follow one another."""
    in_a_run = len(rows) > 0 and (np.diff(rows) == 1).all()
    return matrix[rows[0] : rows[-1] + 1] if in_a_run else matrix[rows]


def cells(matrix: Array, rows: Indices, genes: Indices) -> Floats:
    """Copy some rows of some genes, keeping the memory order."""
    if matrix.strides[0] < matrix.strides[1]:
        return _gather(np.ascontiguousarray(matrix.T), genes, rows).T
    return _gather(np.ascontiguousarray(matrix), rows, genes)


@kernel
def _gather(matrix: Array, lines: Indices, places: Indices) -> Floats:
    gathered = np.empty((len(lines), len(places)))
    for line in range(len(lines)):
        source, target = matrix[lines[line]], gathered[line]
        for place in range(len(places)):
            target[place] = source[np.uint64(places[place])]  # unsigned: no test for wrapping
    return gathered
