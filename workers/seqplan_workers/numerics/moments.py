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

    @classmethod
    def of(cls, values: Floats, labels: Labels, rows: Indices | None = None) -> Self:
        """`labels` are those of `rows`, which are all rows by default. Both classes must occur."""
        rows = np.arange(len(labels)) if rows is None else rows
        middle, difference, variance = _moments(np.ascontiguousarray(values), rows, labels)
        positives = np.count_nonzero(labels)
        return cls(middle, difference, variance, positives * (1 - positives / len(labels)))

    def squared_t(self, added_variance: float) -> Floats:
        """Return t², with a variance added to every gene's own."""
        return self.precision * self.difference**2 / (self.variance + added_variance)


def typical_variance(variances: Floats) -> float:
    """The median over the genes that vary (the upper of the middle two), or 1 if none does."""
    varying = variances[variances > 0]
    middle = len(varying) // 2
    return float(np.partition(varying, middle)[middle]) if len(varying) else 1.0


@kernel
def _moments(values: Floats, rows: Indices, labels: Labels) -> Floats:
    """Sums run from each class's first sample, so a gene that is constant in it adds exactly 0."""
    genes = values.shape[1]
    sums, squares = np.zeros((2, genes)), np.zeros(genes)
    firsts, sizes = np.zeros(2, np.int64), np.zeros(2)
    for sample in range(len(rows)):
        label = np.int64(labels[sample])
        if sizes[label] == 0:
            firsts[label] = rows[sample]
        sizes[label] += 1
        row, origin, total = values[rows[sample]], values[firsts[label]], sums[label]
        for gene in range(genes):
            offset = row[gene] - origin[gene]
            total[gene] += offset
            squares[gene] += offset * offset
    moments, freedom = np.empty((3, genes)), max(len(rows) - 2, 1)
    for gene in range(genes):
        shift0, shift1 = sums[0, gene] / sizes[0], sums[1, gene] / sizes[1]
        mean0, mean1 = values[firsts[0], gene] + shift0, values[firsts[1], gene] + shift1
        within = squares[gene] - shift0 * sums[0, gene] - shift1 * sums[1, gene]
        moments[0, gene], moments[1, gene] = (mean0 + mean1) / 2, mean1 - mean0
        moments[2, gene] = max(within, 0.0) / freedom
    return moments
