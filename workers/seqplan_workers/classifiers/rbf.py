"""The radial basis function kernel."""

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.classifiers.distances import products_to_distances
from seqplan_workers.compiled import kernel
from seqplan_workers.numerics.elementary import exp

_STRIDE = 16  # rows run on to a multiple of this, which fills whole vectors


@kernel
def distances_to_rbf(distances: Floats, gamma: float) -> None:
    """Replace each squared distance d by exp(-γ d)."""
    flat = distances.reshape(distances.size)
    for index in range(len(flat)):
        flat[index] = exp(-gamma * flat[index])


@kernel
def products_to_rbf(products: Floats, gamma: float) -> None:
    """The same from some samples' inner products, of which half are enough."""
    norms = np.empty(len(products))
    for row in range(len(products)):
        norms[row] = products[row, row]
    for row in range(len(products)):
        own = products[row]
        for column in range(min(row // _STRIDE * _STRIDE + _STRIDE, len(own))):
            own[column] = exp(-gamma * (norms[row] + norms[column] - 2 * own[column]))
    for row in range(len(products)):
        for column in range(row // _STRIDE * _STRIDE + _STRIDE, len(products)):
            products[row, column] = products[column, row]


def sigest_gamma(products: Floats) -> float | None:
    """Average the reciprocals of the 10% and 90% quantiles of the squared distances above 0.

    kernlab's sigest takes a few random pairs; all pairs give the same quantiles without the noise.
    """
    distances, norms = products.copy(), products.diagonal().copy()
    products_to_distances(distances, norms, norms)
    apart = np.sort(distances[distances > 1e-12 * distances.max()])
    if len(apart) == 0:
        return None
    return float(1 / apart[len(apart) // 10] + 1 / apart[len(apart) * 9 // 10]) / 2
