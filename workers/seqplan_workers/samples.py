"""Labelled samples whose values are drawn on request."""

from abc import ABC, abstractmethod

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices, Labels
from seqplan_workers.evaluation import ClassSizes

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


class HeldSamples(Samples):
    """Samples whose matrix is in memory."""

    def __init__(self, matrix: Array, labels: Labels, groups: Indices | None = None) -> None:
        self.matrix = matrix
        self.labels = labels
        self.groups = groups
        self.genes = matrix.shape[1]

    def values(self, genes: Indices | None = None, rows: slice = ALL_ROWS) -> Floats:
        chosen = self.matrix[rows] if genes is None else self.matrix[rows, genes]
        return np.asarray(chosen, dtype=np.float64)
