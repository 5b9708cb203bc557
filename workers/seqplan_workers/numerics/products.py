"""Products of matrices that any CPU rounds alike, which those of BLAS are not."""

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.compiled import kernel


def product(weights: Floats, rows: Floats) -> Floats:
    total = np.zeros((len(weights), rows.shape[1]))
    add_products(total, np.array(weights, order="C"), np.array(rows, order="C"))
    return total


@kernel
def add_products(total: Floats, weights: Floats, rows: Floats) -> None:
    """Add weights @ rows to `total`."""
    for line in range(len(total)):
        sums = total[line]
        for term in range(len(rows)):
            weight, row = weights[line, term], rows[term]
            for place in range(len(sums)):
                sums[place] += weight * row[place]
