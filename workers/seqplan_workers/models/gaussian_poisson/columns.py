"""Remembering a sampler's genes, since a family's scenarios mostly ask for the same few."""

import numpy as np

from seqplan_workers.arrays import Floats, Indices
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
        self._capacity = _REMEMBERED_CELLS // samples
        self._planes = np.empty((len(Plane), self._capacity, samples))
        self._values = np.empty((self._capacity, samples))
        self._plane_rows = _Rows(genes)
        self._value_rows = _Rows(genes)
        self._condition: Condition | None = None

    def values(self, genes: Indices, condition: Condition, samples: Indices) -> Floats:
        """Return genes × the samples at these ascending places in the sampler."""
        if len(genes) > self._capacity:
            return self.sampler.subset(samples).values(genes, condition)
        if condition != self._condition:
            self._switch_to(condition)
        first, new = self._value_rows.add(genes, self._capacity)
        if len(new):
            first_plane, unseen = self._plane_rows.add(new, self._capacity)
            if len(unseen):
                self.sampler.fill_planes(unseen, self._planes, first_plane)
            rows, is_marker = self._plane_rows.of[new], new < self.sampler.population.markers
            out = self._values[first : first + len(new)]
            measure(self._planes, rows, is_marker, self._levels, self._depths, out)
        return _gather(self._values, self._value_rows.of, genes, samples)

    def _switch_to(self, condition: Condition) -> None:
        if self._condition and self._condition.uncorrelated() == condition.uncorrelated():
            self._value_rows.of[: self.sampler.population.markers] = _ABSENT
        else:
            self._value_rows.clear()
            self._depths = self.sampler.depths(condition)
        self._levels = self.sampler.levels(condition)
        self._condition = condition


class _Rows:
    """Which row of a table holds each gene."""

    def __init__(self, genes: int) -> None:
        self.of = np.full(genes, _ABSENT)
        self._used = 0

    def add(self, genes: Indices, capacity: int) -> tuple[int, Indices]:
        """Give consecutive rows to the genes that have none; return the first row and those genes.

        A full table is emptied.
        """
        first, new = _number_absent(self.of, genes, self._used, capacity)
        self._used = first + len(new)
        return first, new

    def clear(self) -> None:
        self.of.fill(_ABSENT)
        self._used = 0


@kernel
def _number_absent(rows: Indices, genes: Indices, used: int, capacity: int) -> tuple[int, Indices]:
    absent = 0
    for gene in genes:
        absent += rows[gene] == _ABSENT
    if used + absent > capacity:
        rows[:] = _ABSENT
        used = 0
    new, found = np.empty(len(genes), np.int64), 0
    for gene in genes:
        if rows[gene] == _ABSENT:
            rows[gene], new[found] = used + found, gene
            found += 1
    return used, new[:found]


@kernel
def _gather(table: Floats, rows: Indices, genes: Indices, samples: Indices) -> Floats:
    values = np.empty((len(genes), len(samples)))
    are_first = samples[-1] == len(samples) - 1
    for j in range(len(genes)):
        source, target = table[rows[genes[j]]], values[j]
        for i in range(len(samples)):
            target[i] = source[i] if are_first else source[samples[i]]
    return values
