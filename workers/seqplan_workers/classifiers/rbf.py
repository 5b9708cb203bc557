"""The radial basis function kernel."""

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.compiled import kernel
from seqplan_workers.numerics.elementary import exp


@kernel
def distances_to_rbf(distances: Floats, gamma: float) -> None:
    """Replace each squared distance d by exp(-γ d)."""
    flat = distances.reshape(distances.size)
    for index in range(len(flat)):
        flat[index] = exp(-gamma * flat[index])


def sigest_gamma(distances: Floats) -> float | None:
    """Average the reciprocals of the 10% and 90% quantiles of the squared distances above 0.

    kernlab's sigest takes a few random pairs; all pairs give the same quantiles without the noise.
    """
    apart = np.sort(distances[distances > 1e-12 * distances.max()])
    if len(apart) == 0:
        return None
    return float(1 / apart[len(apart) // 10] + 1 / apart[len(apart) * 9 // 10]) / 2
