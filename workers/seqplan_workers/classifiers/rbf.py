"""The radial basis function kernel between training samples."""

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.compiled import kernel
from seqplan_workers.numerics.elementary import exp


@kernel
def products_to_rbf(products: Floats, gamma: float) -> None:
    """Replace the samples' inner products by exp(-γ · squared distance)."""
    samples = len(products)
    norms = np.empty(samples)
    for sample in range(samples):
        norms[sample] = products[sample, sample]
    for sample in range(samples):
        row, own = products[sample], norms[sample]
        for other in range(samples):
            row[other] = exp(-gamma * (own + norms[other] - 2 * row[other]))


def sigest_gamma(products: Floats) -> float | None:
    """Average the reciprocals of the 10% and 90% quantiles of the squared distances above 0.

    kernlab's sigest takes a few random pairs; all pairs give the same quantiles without the noise.
    """
    norms = products.diagonal()
    distances = norms[:, None] + norms - 2 * products
    apart = np.sort(distances[distances > 1e-12 * norms.max()])
    if len(apart) == 0:
        return None
    return float(1 / apart[len(apart) // 10] + 1 / apart[len(apart) * 9 // 10]) / 2
