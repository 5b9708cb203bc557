"""Products of matrices that any CPU rounds alike, which those of BLAS are not."""

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.compiled import kernel
from seqplan_workers.numerics.wide import use_widest_vectors

_BLOCK = 1024


def product(weights: Floats, rows: Floats) -> Floats:
    total = np.zeros((len(weights), rows.shape[1]))
    add_products(total, np.array(weights, order="C"), np.array(rows, order="C"))
    return total


@kernel
def add_products(total: Floats, weights: Floats, rows: Floats) -> None:
    """Add weights @ rows to `total`, a block of columns at a time so that it stays in the cache."""
    use_widest_vectors()
    for first in range(0, total.shape[1], _BLOCK):
        block = range(np.uint64(first), np.uint64(min(first + _BLOCK, total.shape[1])))
        for term in range(len(rows)):
            for line in range(len(total)):
                weight = weights[line, term]
                for place in block:
                    total[line, place] += weight * rows[term, place]
