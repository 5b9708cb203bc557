"""Remembering a cohort's genes, since a family's scenarios mostly ask for the same few."""

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.models.gaussian_poisson.cells import Plane, measure
from seqplan_workers.models.gaussian_poisson.cohort import Cohort
from seqplan_workers.models.gaussian_poisson.population import Condition

_REMEMBERED_CELLS = 600_000  # 29 MB, with their ingredients
_ABSENT = -1


class Columns:
    """A cohort's values under the latest condition, and the ingredients that serve any other."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort
        genes, samples = cohort.population.genes, len(cohort.numbers)
        self._capacity = _REMEMBERED_CELLS // samples
        self._planes = np.empty((len(Plane), self._capacity, samples))
        self._values = np.empty((self._capacity, samples))
        self._plane_rows = _Rows(genes)
        self._value_rows = _Rows(genes)
        self._condition: Condition | None = None

    def values(self, genes: Indices, condition: Condition) -> Floats:
        """Return genes × samples."""
        if len(genes) > self._capacity:
            return self.cohort.values(genes, condition)
        if condition != self._condition:
            self._switch_to(condition)
        first, new = self._value_rows.add(genes, self._capacity)
        if len(new):
            first_plane, unseen = self._plane_rows.add(new, self._capacity)
            if len(unseen):
                self.cohort.fill_planes(unseen, self._planes, first_plane)
            rows, is_marker = self._plane_rows.of[new], new < self.cohort.population.markers
            out = self._values[first : first + len(new)]
            measure(self._planes, rows, is_marker, self._levels, self._depths, out)
        return self._values.take(self._value_rows.of[genes], axis=0)

    def _switch_to(self, condition: Condition) -> None:
        if self._condition and self._condition.uncorrelated() == condition.uncorrelated():
            self._value_rows.of[: self.cohort.population.markers] = _ABSENT
        else:
            self._value_rows.clear()
            self._depths = self.cohort.depths(condition)
        self._levels = self.cohort.levels(condition)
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
        new = genes[self.of[genes] == _ABSENT]
        if self._used + len(new) > capacity:
            self.clear()
            new = genes
        first = self._used
        if len(new):
            self._used += len(new)
            self.of[new] = np.arange(first, self._used)
        return first, new

    def clear(self) -> None:
        self.of.fill(_ABSENT)
        self._used = 0
