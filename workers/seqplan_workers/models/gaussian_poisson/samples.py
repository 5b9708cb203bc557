"""One scenario's view of its family's sampler."""

from functools import lru_cache

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.models.gaussian_poisson.columns import Columns
from seqplan_workers.models.gaussian_poisson.population import Condition
from seqplan_workers.models.gaussian_poisson.sampler import labels_of
from seqplan_workers.models.gaussian_poisson.screen import Screen
from seqplan_workers.models.gaussian_poisson.shortlist import contenders, promising
from seqplan_workers.samples import ALL_ROWS, Samples, sample_numbers
from seqplan_workers.selections.scores import squared_correlations


class MemberSamples(Samples):
    """The first samples of each class of a sampler, measured under one condition."""

    def __init__(
        self, columns: Columns, cohort_sizes: ClassSizes, sizes: ClassSizes, condition: Condition
    ) -> None:
        self.labels, self.classes = labels_of(sizes), len(sizes)
        self.genes = columns.sampler.population.genes
        self._columns = columns
        self._condition = condition
        self._rows = _rows_within(cohort_sizes, sizes)

    def values(self, genes: Indices | None = None, rows: slice = ALL_ROWS) -> Floats:
        count = len(self.labels)
        if genes is None or rows.indices(count) != (0, count, 1):
            sampler = self._columns.sampler.subset(self._rows[rows])
            return sampler.values(self._addresses(genes), self._condition).T
        return self._columns.values(self._addresses(genes), self._condition, self._rows).T

    def _addresses(self, genes: Indices | None) -> Indices:
        # Indexing checks the range, which the kernels do not.
        every_gene = _every_gene(self.genes)
        return every_gene if genes is None else every_gene[genes]


class ScreenedSamples(MemberSamples):
    """Training samples that find their largest |t| by branch and bound."""

    def __init__(
        self,
        columns: Columns,
        cohort_sizes: ClassSizes,
        sizes: ClassSizes,
        condition: Condition,
        screen: Screen,
    ) -> None:
        super().__init__(columns, cohort_sizes, sizes, condition)
        self._sizes = sizes
        self._screen = screen

    def bounds(self) -> Array:
        """Return the most that each gene's r² with the labels can be, or NaN if unknown."""
        return self._screen.bounds(self._condition, self._sizes)

    def shortlist_by_t(self, count: int) -> Indices | None:
        if 4 * count >= self.genes:
            return None
        bounds = self.bounds()
        # Any `count` genes set a score that the best must reach; promising ones set it high.
        probes = promising(bounds, count + count // 2 + 5)
        return contenders(bounds, probes, squared_correlations(self, probes), count)


@lru_cache(maxsize=4)
def _every_gene(genes: int) -> Indices:
    return np.arange(genes)


@lru_cache(maxsize=32)
def _rows_within(cohort_sizes: ClassSizes, sizes: ClassSizes) -> Indices:
    return np.searchsorted(sample_numbers(cohort_sizes), sample_numbers(sizes))
