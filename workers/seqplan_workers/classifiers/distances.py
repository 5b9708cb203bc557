"""Squared distances in double precision, from matrix products."""

from collections.abc import Callable

import numpy as np

from seqplan_workers.arrays import Array, Floats
from seqplan_workers.compiled import kernel

_BLOCK = 2**19  # distances held at once


def by_gene(values: Floats) -> Floats:
    """Return genes × samples in C order, as kernels take it. Fortran order needs no copy."""
    return np.ascontiguousarray(values.T, dtype=np.float64)


def squared_norms(values: Floats) -> Floats:
    return np.einsum("ij,ij->i", values, values)


class Landmarks:
    """Samples to measure from. New samples arrive in pieces, so their norms are kept."""

    def __init__(self, values: Floats) -> None:
        self._values, self._norms = values, squared_norms(values)

    def reduce_distances(self, new: Floats, reduce: Callable[[Floats], Array]) -> Array:
        """Apply `reduce` to blocks of new × landmarks squared distances, and join its results."""
        step = max(_BLOCK // len(self._values), 256)
        results = []
        for start in range(0, max(len(new), 1), step):
            block = new[start : start + step]
            distances = block @ self._values.T
            products_to_distances(distances, squared_norms(block), self._norms)
            results.append(reduce(distances))
        return results[0] if len(results) == 1 else np.concatenate(results)


@kernel
def products_to_distances(products: Floats, row_norms: Floats, column_norms: Floats) -> None:
    """Replace inner products by squared distances."""
    for row in range(len(row_norms)):
        own = row_norms[row]
        for column in range(len(column_norms)):
            products[row, column] = own + column_norms[column] - 2 * products[row, column]
