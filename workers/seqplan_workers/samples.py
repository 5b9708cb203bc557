"""Labelled samples whose values are drawn on request."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices, Labels
from seqplan_workers.compiled import kernel
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.numerics.moments import ClassMoments

ALL_ROWS = slice(None)


def sample_numbers(sizes: ClassSizes) -> Indices:
    """Class 0 has the even numbers and class 1 the odd, so a larger study extends a smaller."""
    return np.sort(np.concatenate([np.arange(sizes[0]) * 2, np.arange(sizes[1]) * 2 + 1]))


class Samples(ABC):
    """Any rows and genes can be asked for, in any order; a cell's value never changes."""

    labels: Labels
    genes: int
    groups: Indices | None = None  # samples of one group (a donor) stay together in tuning folds

    @abstractmethod
    def values(self, genes: Indices | None = None, rows: slice = ALL_ROWS) -> Floats:
        """Return samples × genes in either memory order, all genes by default. Do not change it."""

    def shortlist_by_t(self, count: int) -> Indices | None:
        """Return ascending genes that are sure to hold the `count` largest |t|, or None for all.

        A model that can rule genes out without holding its matrix overrides this.
        """
        return None

    @cached_property
    def mean_reads(self) -> Floats:
        """Each gene's mean count, before any transform."""
        return self.values().mean(axis=0)

    @cached_property
    def moments(self) -> ClassMoments:
        return ClassMoments.of(self.values(), self.labels)


class HeldSamples(Samples):
    """Samples whose matrix is in memory."""

    def __init__(self, matrix: Array, labels: Labels, groups: Indices | None = None) -> None:
        self.matrix = matrix
        self.labels = labels
        self.groups = groups
        self.genes = matrix.shape[1]

    def values(self, genes: Indices | None = None, rows: slice = ALL_ROWS) -> Floats:
        if genes is None:
            return np.asarray(self.matrix[rows], dtype=np.float64)
        return cells(self.matrix, np.arange(len(self.matrix))[rows], genes)


class TransformedSamples(HeldSamples):
    """Other samples' values after a transform."""

    def __init__(self, matrix: Floats, counted: Samples) -> None:
        super().__init__(matrix, counted.labels, counted.groups)
        self._counted = counted

    @cached_property
    def mean_reads(self) -> Floats:
        return self._counted.mean_reads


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
