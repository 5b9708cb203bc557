"""The training or the test samples of one replicate, which a family's scenarios share."""

from copy import copy
from functools import lru_cache

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices, Labels, as_labels
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.models.gaussian_poisson.cells import (
    Plane,
    fill_cell_draws,
    fill_marker_draws,
    measure_all,
    mixture_draws,
)
from seqplan_workers.models.gaussian_poisson.population import Condition, Population
from seqplan_workers.numerics.bits import sequence_starts, uniform_grid
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.samples import sample_numbers

_CELLS_AT_ONCE = 1 << 15
_ZERO = np.zeros(1, dtype=np.int64)


numbers_of = lru_cache(maxsize=32)(sample_numbers)


@lru_cache(maxsize=32)
def labels_of(sizes: ClassSizes) -> Labels:
    return as_labels(sample_numbers(sizes) % 2)


class Sampler:
    """Numbered samples of one population. It draws any genes, under any condition."""

    def __init__(self, population: Population, key: int, purpose: str, numbers: Indices) -> None:
        self.population = population
        self.numbers = numbers
        own_key = derive_key(key, purpose)
        self._block_key = derive_key(own_key, "blocks")
        self._share_key = derive_key(key, "mixture shares")  # the same in training and test
        # The starts of each sample's three sequences of random bits.
        keys = (derive_key(own_key, name) for name in ("leading", "trailing", "mixture"))
        self.starts = np.array([sequence_starts(each, numbers) for each in keys])
        self._depth_uniforms = uniform_grid(derive_key(own_key, "depths"), _ZERO, numbers)[0]

    def subset(self, rows: Indices) -> "Sampler":
        part = copy(self)
        part.numbers, part.starts = self.numbers[rows], self.starts.take(rows, axis=1)
        part._depth_uniforms = self._depth_uniforms[rows]
        return part

    def depths(self, condition: Condition) -> Floats:
        """Return each sample's s, or nothing for latent expression."""
        if not condition.depths:
            return np.empty(0)
        least, most = condition.depths
        return least + (most - least) * self._depth_uniforms

    def levels(self, condition: Condition) -> Floats:
        """Return the `levels` that `measure_all` takes."""
        return _levels(self.population, condition.noise_sd, condition.correlation)

    def values(self, genes: Indices, condition: Condition) -> Floats:
        """Return genes × samples, drawn a few genes at a time."""
        values = np.empty((len(genes), len(self.numbers)))
        step = max(_CELLS_AT_ONCE // max(len(self.numbers), 1), 1)
        planes = np.empty((len(Plane), min(step, len(genes)), len(self.numbers)))
        levels, depths = self.levels(condition), self.depths(condition)
        for start in range(0, len(genes), step):
            block = genes[start : start + step]
            self.fill_planes(block, planes, 0)
            is_marker, out = block < self.population.markers, values[start : start + step]
            measure_all(planes, is_marker, levels, depths, out)
        return values

    def fill_planes(self, genes: Indices, planes: Floats, first: int) -> None:
        """Write the genes' random ingredients into `planes`, from row `first` on."""
        population = self.population
        fill_cell_draws(self.starts, genes, planes, first)
        markers = population.marker_table()
        fill_marker_draws(self._block_key, self.numbers, markers, genes, planes, first)
        (rows,) = ((genes >= len(markers)) & (genes < population.first_plain_gene)).nonzero()
        if len(rows):
            planes[Plane.HIGH, first + rows] = self.mixture_is_high(genes[rows]).T

    def mixture_is_high(self, genes: Indices) -> Array:
        """Return, as samples × genes, where high-variance genes are at their high level."""
        return mixture_draws(self._share_key, self.starts[2], genes)


@lru_cache(maxsize=64)
def _levels(population: Population, noise_sd: float, correlation: float) -> Floats:
    return np.array([population.levels(noise_sd, 0.0), population.levels(noise_sd, correlation)])
