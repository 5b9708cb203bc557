"""Drawing counts, with whole samples drawn once for all the scenarios that hold them."""

from collections.abc import Sequence

import numpy as np

from seqplan_workers.arrays import Floats, Indices, as_labels
from seqplan_workers.models.negative_binomial.population import Depth, Population
from seqplan_workers.numerics.draws import poissons
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.samples import ALL_ROWS, Pool, Samples, cells, rows_of

_MOST_HELD_CELLS = 6_000_000  # 48 MB a matrix; a larger set is drawn again for each scenario


class Sampler:
    """Every sample that some scenarios need. It keeps their expression and their latest counts.

    Keeping changes no value, since every cell has its own address.
    """

    def __init__(self, population: Population, needs: Sequence[Indices]) -> None:
        self.population = population
        self._samples = np.unique(np.concatenate(needs))
        self._genes = np.arange(population.means.shape[1])
        size = len(self._samples) * len(self._genes)
        self._keeps = len(needs) > 1 and size <= _MOST_HELD_CELLS
        self._expression: Floats | None = None
        self._pools: dict[Depth, Pool] = {}

    def counts(self, depth: Depth, samples: Indices, genes: Indices | None) -> Floats:
        pooled = self.pooled(depth, samples) if genes is None or depth in self._pools else None
        if pooled is None:
            return self._sequence(depth, samples, self._genes if genes is None else genes, None)
        pool, rows = pooled
        return rows_of(pool.matrix, rows) if genes is None else cells(pool.matrix, rows, genes)

    def pooled(self, depth: Depth, samples: Indices) -> tuple[Pool, Indices] | None:
        if not self._keeps:
            return None
        if depth not in self._pools:
            self._pools.clear()
            if self._expression is None:
                self._expression = self.population.expression(self._samples, self._genes)
            counts = self._sequence(depth, self._samples, self._genes, self._expression)
            self._pools[depth] = Pool(counts)
        return self._pools[depth], self._samples.searchsorted(samples)

    def _sequence(
        self, depth: Depth, samples: Indices, genes: Indices, expression: Floats | None
    ) -> Floats:
        key, depths = derive_key(self.population.key, "counts"), depth.of(self.population, samples)
        if expression is None:
            expression = self.population.expression(samples, genes)
        return poissons(key, samples, genes, expression, depths)


class SequencedSamples(Samples):
    """Some of a sampler's samples, at one depth."""

    def __init__(self, sampler: Sampler, depth: Depth, samples: Indices) -> None:
        self._sampler = sampler
        self._depth = depth
        self._samples = samples
        self.labels = as_labels(sampler.population.labels_of(samples))
        self.genes = sampler.population.means.shape[1]

    def values(self, genes: Indices | None = None, rows: slice = ALL_ROWS) -> Floats:
        return self._sampler.counts(self._depth, self._samples[rows], genes)

    def pooled(self) -> tuple[Pool, Indices] | None:
        return self._sampler.pooled(self._depth, self._samples)
