"""Bounding every gene's |t| in many scenarios at once, for far less than drawing the counts."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.models.gaussian_poisson import enclosures
from seqplan_workers.models.gaussian_poisson.bounds import bound_by_distances, bound_by_ranges
from seqplan_workers.models.gaussian_poisson.cells import rough_cell_draws, rough_mixture
from seqplan_workers.models.gaussian_poisson.groups import Group, Kind, groups_of, typical_mean
from seqplan_workers.models.gaussian_poisson.population import Condition
from seqplan_workers.models.gaussian_poisson.quick_normals import QUICK_ERROR
from seqplan_workers.models.gaussian_poisson.sampler import Sampler

_TILE_CELLS = 250_000


class Screen:
    """Upper bounds on r² for conditions × class sizes, worked out when the first is asked for."""

    def __init__(
        self, sampler: Sampler, conditions: Sequence[Condition], sizes: Sequence[ClassSizes]
    ) -> None:
        self._whole_sampler = sampler
        self._conditions = tuple(dict.fromkeys(conditions))
        self._sizes = tuple(dict.fromkeys(sizes))

    def bounds(self, condition: Condition, sizes: ClassSizes) -> Array:
        """Return each gene's bound, or NaN where none is known."""
        markers, others = self._bounds
        size = self._sizes.index(sizes)
        parts = markers[condition][size], others[condition.uncorrelated()][size]
        return np.concatenate(parts)

    @cached_property
    def _bounds(self) -> tuple[dict[Condition, Array], dict[Condition, Array]]:
        runs = _runs(self._whole_sampler.numbers.tobytes(), self._sizes)
        sampler = self._whole_sampler.subset(runs.rows)
        population = sampler.population
        uncorrelated = dict.fromkeys(condition.uncorrelated() for condition in self._conditions)
        borders = [population.markers, population.first_plain_gene, population.genes]
        of_markers = groups_of(population, self._conditions, len(runs.rows))
        of_others = groups_of(population, tuple(uncorrelated), len(runs.rows))
        return (
            _bound_genes(sampler, runs, of_markers, [0, population.markers]),
            _bound_genes(sampler, runs, of_others, borders),
        )


class _Runs(NamedTuple):
    """The samples ordered by class, and cut into runs so that each size is made of whole runs."""

    rows: Indices
    starts: Indices
    sizes: Indices  # size × class
    of_size: Indices  # size × class × (first run, end)


@lru_cache(maxsize=16)
def _runs(sample_numbers: bytes, sizes: tuple[ClassSizes, ...]) -> _Runs:
    labels, counts = np.frombuffer(sample_numbers, np.int64) % 2, np.array(sizes)
    most = counts.max(axis=0)
    rows = np.concatenate([np.flatnonzero(labels == label)[: most[label]] for label in (0, 1)])
    firsts = np.broadcast_to([0, most[0]], counts.shape)
    spans = np.stack([firsts, firsts + counts], axis=2)
    cuts = np.unique(spans).tolist()
    starts = [s for a, b in pairwise(cuts) for s in range(a, b, enclosures.LONGEST_RUN)]
    starts.append(cuts[-1])
    return _Runs(rows, np.array(starts), counts, np.searchsorted(starts, spans))


class _Tile:
    """The rough draws of consecutive genes of one kind, as samples × genes."""

    def __init__(self, sampler: Sampler, genes: range) -> None:
        self._sampler, self._genes = sampler, genes
        self._own, self.reads = rough_cell_draws(sampler.starts[0], genes.start, len(genes))

    def log_expression(self, group: Group) -> tuple[Array, float, float]:
        """Return z, centre and spread, of which log expression is centre + spread·z."""
        population, (low, high) = self._sampler.population, group.levels
        if self._genes.start >= population.first_plain_gene:
            return self._own, low.mean, low.own
        if self._genes.start < population.markers:
            exact = self._sampler.values(self._numbers, group.conditions[0]._replace(depths=()))
            return np.ascontiguousarray(exact.T, dtype=np.float32), 0.0, 1.0
        values = rough_mixture(self._own, self._is_high, low.own, high.mean - low.mean, high.own)
        return values, low.mean, 1.0

    @cached_property
    def columns(self) -> Array:
        return enclosures.table_columns(self.reads)

    @cached_property
    def _is_high(self) -> Array:
        return self._sampler.mixture_is_high(self._numbers)

    @property
    def _numbers(self) -> Indices:
        return np.arange(self._genes.start, self._genes.stop)


class _Enclosure(ABC):
    """One group's bounds, as conditions × sizes × genes."""

    def __init__(self, sampler: Sampler, runs: _Runs, group: Group, genes: int) -> None:
        self._runs, self._group = runs, group
        self.bounds = np.empty((len(group.conditions), len(runs.sizes), genes), np.float32)
        self._prepare(np.array([sampler.depths(condition) for condition in group.conditions]))

    @abstractmethod
    def _prepare(self, depths: Floats) -> None:
        """Work out what all tiles share, from conditions × samples."""

    @abstractmethod
    def bound(self, tile: _Tile, first: int) -> None:
        """Fill in a tile's bounds, from the place `first` on."""


class _Latent(_Enclosure):
    def _prepare(self, depths: Floats) -> None:
        # Plain genes are screened as z itself, with its error.
        self._distances = np.array([[max(self._group.log_error, QUICK_ERROR), 0, 0]])

    def bound(self, tile: _Tile, first: int) -> None:
        runs, (z, _, _) = self._runs, tile.log_expression(self._group)
        sums = enclosures.sum_values(z, runs.starts)
        bound_by_distances(sums, runs.of_size, runs.sizes, self._distances, self.bounds, first)


class _Table(_Enclosure):
    def _prepare(self, depths: Floats) -> None:
        self._shifts = np.log(depths)
        error = math.ceil(self._group.log_error * 2**10) / 2**10  # so that few tables are built
        self._table = enclosures.count_table(error)

    def bound(self, tile: _Tile, first: int) -> None:
        runs, (z, centre, spread) = self._runs, tile.log_expression(self._group)
        for shifts, bounds in zip(centre + self._shifts, self.bounds, strict=True):
            sums = enclosures.sum_table_entries(
                z, tile.columns, shifts, spread, runs.starts, self._table
            )
            bound_by_ranges(sums, runs.of_size, runs.sizes, bounds, first)


class _Proxy(_Enclosure):
    def _prepare(self, depths: Floats) -> None:
        self._depths, (_, conditions, levels, error) = depths, self._group
        means = [typical_mean(levels, condition.depths[1]) for condition in conditions]
        self._distances = np.array([[*enclosures.proxy_distance(error, mean), 0] for mean in means])

    def bound(self, tile: _Tile, first: int) -> None:
        runs, (z, centre, spread) = self._runs, tile.log_expression(self._group)
        sums = enclosures.sum_proxies(z, tile.reads, centre, spread, self._depths, runs.starts)
        for own, distance, bounds in zip(sums, self._distances, self.bounds, strict=True):
            bound_by_distances(own, runs.of_size, runs.sizes, distance[None], bounds[None], first)


class _Means(_Enclosure):
    def _prepare(self, depths: Floats) -> None:
        self._shifts = np.log(depths.min(axis=0))
        rises = np.log(depths) - self._shifts
        distances = [
            enclosures.distance_from_means(
                self._group.log_error + (most - least) / 2, math.exp((most + least) / 2)
            )
            for least, most in zip(rises.min(axis=1), rises.max(axis=1), strict=True)
        ]
        self._distances = np.array(distances)

    def bound(self, tile: _Tile, first: int) -> None:
        runs, (z, centre, spread) = self._runs, tile.log_expression(self._group)
        sums = enclosures.sum_means(z, tile.reads, centre + self._shifts, spread, runs.starts)
        bound_by_distances(sums, runs.of_size, runs.sizes, self._distances, self.bounds, first)


_ENCLOSURES: dict[Kind, type[_Enclosure]] = {
    "latent": _Latent,
    "table": _Table,
    "proxy": _Proxy,
    "means": _Means,
}


def _bound_genes(
    sampler: Sampler, runs: _Runs, groups: list[Group], borders: list[int]
) -> dict[Condition, Array]:
    """Return sizes × genes for each condition. The genes between two borders are of one kind."""
    genes = borders[-1] - borders[0]
    bounds: dict[Condition, Array] = {}
    enclosed = []
    for group in groups:
        if group.kind == "unknown":
            unknown = np.full((len(runs.sizes), genes), np.nan, np.float32)
            bounds |= dict.fromkeys(group.conditions, unknown)
        else:
            enclosed.append(_ENCLOSURES[group.kind](sampler, runs, group, genes))
            bounds |= zip(group.conditions, enclosed[-1].bounds, strict=True)
    for numbers in _tiles(borders, len(sampler.numbers)):
        tile = _Tile(sampler, numbers)
        for enclosure in enclosed:
            enclosure.bound(tile, numbers.start - borders[0])
    return bounds


def _tiles(borders: list[int], samples: int) -> Iterator[range]:
    width = min(max(_TILE_CELLS // samples // 64, 1), 24) * 64
    for first, end in pairwise(borders):
        for start in range(first, end, width):
            yield range(start, min(start + width, end))
