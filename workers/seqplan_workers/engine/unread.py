"""Cells that a linear score weighs where they lie, since copying them would take longer."""

from dataclasses import dataclass

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.compiled import kernel


@dataclass(frozen=True, slots=True)
class UnreadCells:
    """Some rows and genes of a matrix in C order. They can only be multiplied by slopes."""

    matrix: Floats
    rows: Indices
    genes: Indices

    def __matmul__(self, slopes: Floats) -> Floats:
        return _scores(self.matrix, self.rows, self.genes, np.array(slopes.T, order="C"))


@kernel
def _scores(matrix: Floats, rows: Indices, genes: Indices, slopes: Floats) -> Floats:
    """Four samples' sums run side by side, so that none waits for its last addition."""
    scores, last = np.empty((len(rows) + 3, len(slopes))), len(rows) - 1
    for first in range(0, len(rows), 4):
        a, b = matrix[rows[first]], matrix[rows[min(first + 1, last)]]
        c, d = matrix[rows[min(first + 2, last)]], matrix[rows[min(first + 3, last)]]
        for column in range(len(slopes)):
            of_a = of_b = of_c = of_d = 0.0
            for place in range(len(genes)):
                gene, slope = np.uint64(genes[place]), slopes[column, place]
                of_a, of_b = of_a + a[gene] * slope, of_b + b[gene] * slope
                of_c, of_d = of_c + c[gene] * slope, of_d + d[gene] * slope
            scores[first, column], scores[first + 1, column] = of_a, of_b
            scores[first + 2, column], scores[first + 3, column] = of_c, of_d
    return scores[: len(rows)]
