"""Scaling genes by the training samples' mean and SD. Kernels take genes × samples."""

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.compiled import kernel

# An SD this far below the mean is rounding error in a constant gene.
_CONSTANT = 1e-12


class Scaling:
    """The training samples' mean and SD. A constant gene is only centred."""

    def __init__(self, training: Floats) -> None:
        self._moments = _means_and_inverse_sds(np.ascontiguousarray(training.T))

    def apply(self, values: Floats) -> Floats:
        """Return samples × genes, scaled, in Fortran order."""
        return _standardised(np.ascontiguousarray(values.T), self._moments).T


@kernel
def _means_and_inverse_sds(columns: Floats) -> Floats:
    genes, samples = columns.shape
    moments = np.empty((genes, 2))
    for gene in range(genes):
        total = squares = 0.0
        for sample in range(samples):
            total += columns[gene, sample]
        mean = total / samples
        for sample in range(samples):
            squares += (columns[gene, sample] - mean) ** 2
        sd = np.sqrt(squares / (samples - 1))
        moments[gene, 0] = mean
        moments[gene, 1] = 1 / sd if sd > _CONSTANT * abs(mean) else 1.0
    return moments


@kernel
def _standardised(columns: Floats, moments: Floats) -> Floats:
    scaled = np.empty(columns.shape)
    for gene in range(columns.shape[0]):
        mean, inverse_sd = moments[gene, 0], moments[gene, 1]
        for sample in range(columns.shape[1]):
            scaled[gene, sample] = (columns[gene, sample] - mean) * inverse_sd
    return scaled
