"""Each gene's class means and its variance within the classes, in one pass over the matrix."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Labels
from seqplan_workers.compiled import inlined, kernel


@dataclass(frozen=True, slots=True)
class ClassMoments:
    """A contrast sets one class against the mean of the other classes' means. Every class has one,
    except that two classes share class 1's."""

    middle: Floats  # by gene: the mean of the classes' means
    difference: Floats  # contrast × gene
    variance: Floats  # by gene: within the classes, pooled
    precision: Floats  # by contrast: a difference's variance is the gene's over this

    @property
    def means(self) -> Floats:
        """Class × gene."""
        difference = self.difference
        own = difference if len(difference) > 1 else np.vstack([-difference, difference])
        return self.middle + own * (1 - 1 / len(own))

    def take(self, genes: Indices) -> Self:
        arrays = self.middle[genes], self.difference.take(genes, axis=-1), self.variance[genes]
        return type(self)(*arrays, self.precision)

    def squared_t(self, added_variance: float) -> Floats:
        """Return contrast × gene t², with a variance added to every gene's own."""
        variance = (self.variance + added_variance)[..., None, :]
        return self.precision[:, None] * self.difference**2 / variance

    def f(self, added_variance: float) -> Floats:
        """Return each gene's mean t². With classes of equal size, that is the F of an ANOVA."""
        squares = self.squared_t(added_variance)
        return squares[..., 0, :] if len(self.precision) == 1 else squares.mean(axis=-2)


def typical_variance(variances: Floats) -> float:
    """The median over the genes that vary (the upper of the middle two), or 1 if none does."""
    varying = variances[variances > 0]
    middle = len(varying) // 2
    if not len(varying):
        return 1.0
    varying.partition(middle)
    return float(varying[middle])


class RunningSums:
    """Sums over some rows of a matrix. A study that extends the last one asked for adds only its
    new rows, in the order that a fresh start would take, so the result is the same to the bit."""

    def __init__(self, matrix: Floats) -> None:
        self._matrix = matrix
        self._rows = np.empty(0, np.int64)
        self._labels = np.empty(0, np.int8)
        self._origins = matrix[:0]

    def moments(self, rows: Indices, labels: Labels) -> ClassMoments:
        """`labels` are those of `rows`. Every class must occur."""
        matrix, done = self._matrix, len(self._rows)
        same = np.array_equal(rows[:done], self._rows) and np.array_equal(
            labels[:done], self._labels
        )
        sizes = np.bincount(labels, minlength=2)
        if not (done and same and len(sizes) == len(self._origins)):
            # Sums run from each class's first sample, so a gene constant in it adds exactly 0.
            self._origins = matrix[
                rows[[(labels == label).argmax() for label in range(len(sizes))]]
            ]
            self._sums, done = np.zeros((len(sizes) + 1, matrix.shape[1])), 0
        _add_rows(self._sums, matrix, rows[done:], labels[done:], self._origins)
        self._rows, self._labels = rows, labels
        return ClassMoments(*_finished(self._sums, self._origins, sizes))


@kernel
def _add_rows(sums: Floats, matrix: Floats, rows: Indices, labels: Labels, origins: Floats) -> None:
    """Add to each class's sums, and to the last row's squares of all classes."""
    squares = sums[-1]
    for sample in range(len(rows)):
        label = np.int64(labels[sample])
        row, origin, total = matrix[rows[sample]], origins[label], sums[label]
        for gene in range(len(row)):
            offset = row[gene] - origin[gene]
            total[gene] += offset
            squares[gene] += offset * offset


@kernel
def _finished(
    sums: Floats, origins: Floats, sizes: Indices
) -> tuple[Floats, Floats, Floats, Floats]:
    classes, genes = origins.shape
    means, middle, variance = np.empty((classes, genes)), np.zeros(genes), sums[-1].copy()
    for label in range(classes):
        for gene in range(genes):
            shift = sums[label, gene] / sizes[label]
            means[label, gene] = origins[label, gene] + shift
            middle[gene] += means[label, gene]
            variance[gene] -= shift * sums[label, gene]
    freedom = max(sizes.sum() - classes, 1)
    for gene in range(genes):
        middle[gene], variance[gene] = middle[gene] / classes, max(variance[gene], 0.0) / freedom
    difference, precision = _contrasts(means, sizes)
    return middle, difference, variance, precision


@inlined
def _contrasts(means: Floats, sizes: Indices) -> tuple[Floats, Floats]:
    """Overwrite the means. They are measured from class 0's, so that equal means give exactly 0."""
    classes, genes = means.shape
    for label in range(classes - 1, -1, -1):
        for gene in range(genes):
            means[label, gene] -= means[0, gene]
    if classes == 2:
        return means[1:], np.full(1, sizes[0] * sizes[1] / sizes.sum())
    total, inverses = means.sum(axis=0), 1 / sizes
    for label in range(classes):
        for gene in range(genes):
            means[label, gene] -= (total[gene] - means[label, gene]) / (classes - 1)
    return means, 1 / (inverses + (inverses.sum() - inverses) / (classes - 1) ** 2)
