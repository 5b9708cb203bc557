"""Remembering a sampler's genes, since a family's scenarios mostly ask for the same few."""

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Mask
from seqplan_workers.compiled import kernel
from seqplan_workers.models.gaussian_poisson.cells import Plane, measure
from seqplan_workers.models.gaussian_poisson.population import Condition
from seqplan_workers.models.gaussian_poisson.sampler import Sampler

_REMEMBERED_CELLS = 600_000  # 29 MB, with their ingredients
_ABSENT = -1


class Columns:
    """A sampler's values under the latest condition, and the ingredients that serve any other."""

    def __init__(self, sampler: Sampler) -> None:
        self.sampler = sampler
        genes, samples = sampler.population.genes, len(sampler.numbers)
        self._markers = sampler.population.markers
        self._capacity, self._used = _REMEMBERED_CELLS // samples, 0
        self._planes = np.empty((len(Plane), self._capacity, samples))
        values = np.empty((self._capacity, samples))
        self._rows = np.full(genes, _ABSENT)  # each gene's row in both
        self._measured = np.zeros(genes, np.bool_)  # whether its values are up to date
        self._tables = self._planes, values, self._rows, self._measured, self._markers
        self._condition: Condition | None = None

    def values(self, genes: Indices, condition: Condition, samples: Indices) -> Floats:
        """Return genes × the samples at these ascending places in the sampler."""
        if len(genes) > self._capacity:
            return self.sampler.subset(samples).values(genes, condition)
        if condition != self._condition:
            self._switch_to(condition)
        out = np.empty((len(genes), len(samples)))
        while not _read(*self._tables, self._levels, self._depths, genes, samples, out):
            self._make_rows(genes)
        return out

    def _make_rows(self, genes: Indices) -> None:
        """Draw the ingredients of the genes that have none. A full table is emptied first."""
        new = genes[self._rows[genes] == _ABSENT]
        if self._used + len(new) > self._capacity:
            self._rows[:], self._measured[:], self._used, new = _ABSENT, False, 0, genes
        self.sampler.fill_planes(new, self._planes, self._used)
        self._rows[new] = np.arange(self._used, self._used + len(new))
        self._used += len(new)

    def _switch_to(self, condition: Condition) -> None:
        if self._condition and self._condition.uncorrelated() == condition.uncorrelated():
            self._measured[: self._markers] = False
        else:
            self._measured[:] = False
            self._depths = self.sampler.depths(condition)
        self._levels = self.sampler.levels(condition)
        self._condition = condition


@kernel
def _read(
    planes: Floats,
    values: Floats,
    rows: Indices,
    measured: Mask,
    markers: int,
    levels: Floats,
    depths: Floats,
    genes: Indices,
    samples: Indices,
    out: Floats,
) -> bool:
    """Copy some samples of some genes to `out`, measuring those that are out of date.

    Return False, having done nothing, if a gene has no row.
    """
    for gene in genes:
        if rows[gene] == _ABSENT:
            return False
    for j, gene in enumerate(genes):
        row = rows[gene]
        source, target = values[row], out[j]
        if not measured[gene]:
            measure(planes, row, levels[np.int64(gene < markers)], depths, source)
            measured[gene] = True
        if samples[-1] == len(samples) - 1:
            for i in range(len(samples)):
                target[i] = source[i]
        else:
            for i in range(len(samples)):
                target[i] = source[samples[i]]
    return True
