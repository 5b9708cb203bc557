"""Each gene's class means and its variance within the classes, in one pass over the matrix."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Labels
from seqplan_workers.compiled import kernel


@dataclass(frozen=True, slots=True)
class ClassMoments:
    """Every array has one entry for each gene."""

    middle: Floats  # halfway between the two classes' means
    difference: Floats  # class 1's mean less class 0's
    variance: Floats  # within the classes, pooled
    precision: float  # 1 / (1/n₀ + 1/n₁): a difference's variance is the gene's over this

    def take(self, genes: Indices) -> Self:
        arrays = self.middle[genes], self.difference[genes], self.variance[genes]
        return type(self)(*arrays, self.precision)

    def squared_t(self, added_variance: float) -> Floats:
        """Return t², with a variance added to every gene's own."""
        return self.precision * self.difference**2 / (self.variance + added_variance)


def typical_variance(variances: Floats) -> float:
    """The median over the genes that vary (the upper of the middle two), or 1 if none does."""
    varying = variances[variances > 0]
    middle = len(varying) // 2
    return float(np.partition(varying, middle)[middle]) if len(varying) else 1.0


class RunningSums:
    """Sums over some rows of a matrix. A study that extends the last one asked for adds only its
    new rows, in the order that a fresh start would take, so the result is the same to the bit."""

    def __init__(self, matrix: Floats) -> None:
        self._matrix = matrix
        self._rows = np.empty(0, np.int64)
        self._labels = np.empty(0, np.bool_)

    def moments(self, rows: Indices, labels: Labels) -> ClassMoments:
        """`labels` are those of `rows`. Both classes must occur."""
        matrix, done = self._matrix, len(self._rows)
        same = np.array_equal(rows[:done], self._rows) and np.array_equal(
            labels[:done], self._labels
        )
        if not (done and same):
            # Sums run from each class's first sample, so a gene constant in it adds exactly 0.
            self._origins = matrix[rows[[labels.argmin(), labels.argmax()]]]
            self._sums, done = np.zeros((3, matrix.shape[1])), 0
        _add_rows(self._sums, matrix, rows[done:], labels[done:], self._origins)
        self._rows, self._labels = rows, labels
        negatives, positives = len(labels) - labels.sum(), labels.sum()
        middle, difference, variance = _finished(self._sums, self._origins, negatives, positives)
        return ClassMoments(middle, difference, variance, negatives * positives / len(labels))


@kernel
def _add_rows(sums: Floats, matrix: Floats, rows: Indices, labels: Labels, origins: Floats) -> None:
    """Add to class 0's sums, class 1's sums and both classes' squares."""
    squares = sums[2]
    for sample in range(len(rows)):
        label = np.int64(labels[sample])
        row, origin, total = matrix[rows[sample]], origins[label], sums[label]
        for gene in range(len(row)):
            offset = row[gene] - origin[gene]
            total[gene] += offset
            squares[gene] += offset * offset


@kernel
def _finished(sums: Floats, origins: Floats, negatives: int, positives: int) -> Floats:
    moments, freedom = np.empty(sums.shape), max(negatives + positives - 2, 1)
    for gene in range(sums.shape[1]):
        shift0, shift1 = sums[0, gene] / negatives, sums[1, gene] / positives
        mean0, mean1 = origins[0, gene] + shift0, origins[1, gene] + shift1
        within = sums[2, gene] - shift0 * sums[0, gene] - shift1 * sums[1, gene]
        moments[0, gene], moments[1, gene] = (mean0 + mean1) / 2, mean1 - mean0
        moments[2, gene] = max(within, 0.0) / freedom
    return moments
