"""Squared distances in double precision, from matrix products."""

from collections.abc import Callable

import numpy as np

from seqplan_workers.arrays import Array, Floats

_BLOCK = 2**19  # distances held at once


def by_gene(values: Floats) -> Floats:
    """Return genes × samples in C order, as kernels take it. Fortran order needs no copy."""
    return np.ascontiguousarray(values.T, dtype=np.float64)


def squared_norms(values: Floats) -> Floats:
    return np.einsum("ij,ij->i", values, values)


def reduce_distances(known: Floats, new: Floats, reduce: Callable[[Floats], Array]) -> Array:
    """Apply `reduce` to blocks of new × known squared distances, and join its results."""
    known_norms = squared_norms(known)
    step = max(_BLOCK // len(known), 256)
    results = []
    for start in range(0, max(len(new), 1), step):
        block = new[start : start + step]
        distances = block @ known.T
        distances *= -2
        distances += known_norms
        distances += squared_norms(block)[:, None]
        results.append(reduce(distances))
    return results[0] if len(results) == 1 else np.concatenate(results)
