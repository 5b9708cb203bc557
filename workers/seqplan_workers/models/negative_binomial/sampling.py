"""Drawing counts, with whole samples drawn once for all the scenarios that hold them."""

from collections.abc import Sequence

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.models.negative_binomial.population import Depth, Population, classes_of
from seqplan_workers.numerics.draws import poissons
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.samples import ALL_ROWS, Samples

_MOST_HELD_CELLS = 6_000_000  # 48 MB a matrix; a larger set is drawn again for each scenario
_CELLS_IN_CACHE = 32_768


class Sampler:
    """Every sample that some scenarios need. It keeps their expression and their latest counts.

    Keeping changes no value, since every cell has its own address.
    """

    def __init__(self, population: Population, needs: Sequence[Indices]) -> None:
        self.population = population
        self._samples = np.unique(np.concatenate(needs))
        self._genes = np.arange(population.means.shape[1])
        cells = len(self._samples) * len(self._genes)
        self._keeps = len(needs) > 1 and cells <= _MOST_HELD_CELLS
        self._expression: Floats | None = None
        self._counts: dict[Depth, Floats] = {}

    def counts(self, depth: Depth, samples: Indices, genes: Indices | None) -> Floats:
        if genes is None and self._keeps and depth not in self._counts:
            self._counts.clear()
            if self._expression is None:
                self._expression = self.population.expression(self._samples, self._genes)
            self._counts[depth] = self._sequence(
                depth, self._samples, self._genes, self._expression
            )
        if depth not in self._counts:
            return self._sequence(depth, samples, self._genes if genes is None else genes, None)
        held, rows = self._counts[depth], self._samples.searchsorted(samples)
        if genes is not None:
            return held[np.ix_(rows, genes)]
        adjacent = len(rows) > 0 and (np.diff(rows) == 1).all()
        return held[rows[0] : rows[-1] + 1] if adjacent else held[rows]

    def _sequence(
        self, depth: Depth, samples: Indices, genes: Indices, expression: Floats | None
    ) -> Floats:
        key, depths = derive_key(self.population.key, "counts"), depth.of(self.population, samples)
        if expression is None:
            counts = expression = self.population.expression(samples, genes)
        else:
            counts = np.empty(expression.shape)
        step = max(1, _CELLS_IN_CACHE // max(1, len(genes)))
        for start in range(0, len(samples), step):
            rows = slice(start, start + step)
            counts[rows] = poissons(key, samples[rows], genes, expression[rows] * depths[rows])
        return counts


class SequencedSamples(Samples):
    """Some of a cohort's samples, at one depth."""

    def __init__(self, cohort: Sampler, depth: Depth, samples: Indices) -> None:
        self._cohort = cohort
        self._depth = depth
        self._samples = samples
        self.labels = classes_of(samples).astype(np.bool_)
        self.genes = cohort.population.means.shape[1]

    def values(self, genes: Indices | None = None, rows: slice = ALL_ROWS) -> Floats:
        return self._cohort.counts(self._depth, self._samples[rows], genes)
