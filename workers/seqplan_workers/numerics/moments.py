"""Each gene's class means and its variance within the classes, in one pass over the matrix."""

from dataclasses import dataclass
from itertools import product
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
            self._origins = _origins(matrix, rows, labels, len(sizes))
            self._sums, done = np.zeros((len(sizes), 2, matrix.shape[1])), 0
        for label, (sums, origin) in enumerate(zip(self._sums, self._origins, strict=True)):
            _add_rows(sums, matrix, rows[done:][labels[done:] == label], origin)
        self._rows, self._labels = rows, labels
        return ClassMoments(*_finished(self._sums, self._origins, sizes))


def moments_without_each(
    matrix: Floats, rows: Indices, labels: Labels, fold_of: Indices
) -> list[ClassMoments]:
    """Return, for each fold, the moments of the other folds' rows, which must have every class.

    Each row is read once. Sums are only ever added, so a fold leaves no trace in its own moments.
    """
    folds, classes, genes = fold_of.max() + 1, len(np.bincount(labels)), matrix.shape[1]
    kept = [fold_of != fold for fold in range(folds)]
    origins = [_origins(matrix, rows[each], labels[each], classes) for each in kept]
    sums = np.zeros((folds, classes, 2, genes))
    for label, fold in product(range(classes), range(folds)):
        if len(part := rows[(labels == label) & (fold_of == fold)]):
            own, origin = np.zeros((2, genes)), matrix[part[0]]
            _add_rows(own, matrix, part, origin)
            for other in set(range(folds)) - {fold}:
                _add_sums(sums[other, label], origins[other][label], own, origin, len(part))
    sizes = [np.bincount(labels[each]) for each in kept]
    return [ClassMoments(*_finished(*each)) for each in zip(sums, origins, sizes, strict=True)]


def _origins(matrix: Floats, rows: Indices, labels: Labels, classes: int) -> Floats:
    """Sums run from each class's first sample, so a gene constant in it adds exactly 0."""
    return matrix[rows[[(labels == label).argmax() for label in range(classes)]]]


@kernel
def _add_sums(sums: Floats, origin: Floats, part: Floats, its_origin: Floats, size: int) -> None:
    """Add sums from an origin δ further on: Σ(d + δ) = Σd + nδ, Σ(d + δ)² = Σd² + δ(2Σd + nδ)."""
    for gene in range(len(origin)):
        shift = its_origin[gene] - origin[gene]
        total = part[0, gene] + size * shift
        sums[1, gene] += part[1, gene] + shift * (part[0, gene] + total)
        sums[0, gene] += total


@kernel
def _add_rows(sums: Floats, matrix: Floats, rows: Indices, origin: Floats) -> None:
    """Add to Σd and Σd², where d is measured from the origin.

    Four rows go side by side, so that the sums are fetched and stored a quarter as often.
    """
    total, squares = sums[0], sums[1]
    for first in range(0, len(rows), 4):
        one = matrix[rows[first]]
        two = matrix[rows[first + 1]] if first + 1 < len(rows) else origin
        three = matrix[rows[first + 2]] if first + 2 < len(rows) else origin
        four = matrix[rows[first + 3]] if first + 3 < len(rows) else origin
        for gene in range(len(origin)):
            zero = origin[gene]
            a, b, c, d = one[gene] - zero, two[gene] - zero, three[gene] - zero, four[gene] - zero
            total[gene] = total[gene] + a + b + c + d
            squares[gene] = squares[gene] + a * a + b * b + c * c + d * d


@kernel
def _finished(
    sums: Floats, origins: Floats, sizes: Indices
) -> tuple[Floats, Floats, Floats, Floats]:
    classes, genes = origins.shape
    means, middle, variance = np.empty((classes, genes)), np.zeros(genes), np.zeros(genes)
    for label in range(classes):
        total, squares, size = sums[label, 0], sums[label, 1], sizes[label]
        for gene in range(genes):
            shift = total[gene] / size
            means[label, gene] = origins[label, gene] + shift
            middle[gene] += means[label, gene]
            variance[gene] += squares[gene] - shift * total[gene]
    freedom = 0
    for size in sizes:
        freedom += size - 1
    freedom = max(freedom, 1)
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
    precisions = np.empty(classes)  # loops, since NumPy's sums take numba seconds to compile
    if classes == 2:
        precisions[0] = sizes[0] * sizes[1] / (sizes[0] + sizes[1])
        return means[1:], precisions[:1]
    total, inverses = np.zeros(genes), 0.0
    for label in range(classes):
        inverses += 1 / sizes[label]
        for gene in range(genes):
            total[gene] += means[label, gene]
    for label in range(classes):
        inverse = 1 / sizes[label]
        precisions[label] = 1 / (inverse + (inverses - inverse) / (classes - 1) ** 2)
        for gene in range(genes):
            means[label, gene] -= (total[gene] - means[label, gene]) / (classes - 1)
    return means, precisions
