"""Bounding every gene's |t| in many scenarios at once, for far less than drawing the counts."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from seqplan_workers.arrays import Array, Floats
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.models.gaussian_poisson import enclosures
from seqplan_workers.models.gaussian_poisson.cells import rough_cell_draws, rough_mixture
from seqplan_workers.models.gaussian_poisson.population import Condition
from seqplan_workers.models.gaussian_poisson.sampler import Sampler
from seqplan_workers.numerics.rough import NORMAL_ERROR, NORMAL_REACH

_TILE_CELLS = 250_000
_DEEPEST_TABLED_MEAN = 80.0  # above it the proxy is as tight as the table, and cheaper
_FURTHEST_LOG = 40.0  # single precision holds no log expression or log depth beyond it


class Screen:
    """Upper bounds on r² for conditions × class sizes, worked out when the first is asked for."""

    def __init__(
        self, sampler: Sampler, conditions: Sequence[Condition], sizes: Sequence[ClassSizes]
    ) -> None:
        self._whole_sampler = sampler
        self._conditions = list(dict.fromkeys(conditions))
        self._sizes = list(dict.fromkeys(sizes))

    def bounds(self, condition: Condition, sizes: ClassSizes) -> Floats:
        """Return each gene's bound, or NaN where none is known."""
        markers, others = self._bounds
        size = self._sizes.index(sizes)
        parts = markers[condition][size], others[condition.uncorrelated()][size]
        return np.concatenate(parts, dtype=np.float64)

    @cached_property
    def _bounds(self) -> tuple[dict[Condition, Array], dict[Condition, Array]]:
        runs = _Runs(self._whole_sampler, self._sizes)
        population = runs.sampler.population
        uncorrelated = [condition.uncorrelated() for condition in self._conditions]
        borders = [population.markers, population.first_plain_gene, population.genes]
        return (
            _bound_genes(runs, self._conditions, [0, population.markers]),
            _bound_genes(runs, list(dict.fromkeys(uncorrelated)), borders),
        )


class _Runs:
    """The samples ordered by class, and cut into runs so that each size is made of whole runs."""

    def __init__(self, sampler: Sampler, sizes: list[ClassSizes]) -> None:
        self.sizes = np.array(sizes)
        most = self.sizes.max(axis=0)
        rows = [np.flatnonzero(sampler.numbers % 2 == label)[: most[label]] for label in (0, 1)]
        self.sampler = sampler.subset(np.concatenate(rows))
        firsts = np.broadcast_to([0, most[0]], self.sizes.shape)
        spans = np.stack([firsts, firsts + self.sizes], axis=2)
        cuts = np.unique(spans).tolist()
        starts = [s for a, b in pairwise(cuts) for s in range(a, b, enclosures.LONGEST_RUN)]
        self.starts = np.array([*starts, cuts[-1]])
        self.of_size = np.searchsorted(self.starts, spans)


class _Group:
    """Conditions that have the same log expression, and are enclosed in the same way."""

    def __init__(self, runs: _Runs, kind: str, conditions: list[Condition], genes: int) -> None:
        self.runs, self.kind, self.conditions = runs, kind, conditions
        self.depths = np.array([runs.sampler.depths(condition) for condition in conditions])
        self.bounds = np.full((len(conditions), len(runs.sizes), genes), np.nan, np.float32)
        error = _log_error(runs.sampler, conditions[0])
        self.table_error = 2.0 ** math.ceil(math.log2(error))  # so that few tables are built
        self.distances = np.zeros((len(conditions), 2))
        if kind == "latent":  # plain genes are screened as z itself, with its error
            self.distances[:, 0] = max(error, NORMAL_ERROR)
        elif kind == "proxy":
            means = [_typical_mean(runs.sampler, condition) for condition in conditions]
            self.distances[:] = [enclosures.proxy_distance(error, mean) for mean in means]

    def bound(self, z: Array, h: Array, centre: float, spread: float, first: int) -> None:
        """Bound a tile of genes, whose log expression is centre + spread·z."""
        runs, conditions, genes = self.runs, len(self.conditions), z.shape[1]
        sums = np.empty((conditions, len(runs.starts) - 1, 3, genes), np.float32)
        arguments = (z, h, centre, spread, self.depths, runs.starts, sums)
        if self.kind == "latent":
            enclosures.sum_values(z, runs.starts, sums)
        elif self.kind == "proxy":
            enclosures.sum_proxies(*arguments)
        else:
            enclosures.sum_table_entries(*arguments, enclosures.count_table(self.table_error))
        bounds = np.empty((conditions, len(runs.sizes), genes), np.float32)
        enclosures.fill_bounds(sums, runs.of_size, runs.sizes, self.distances, bounds)
        self.bounds[:, :, first : first + genes] = bounds


def _bound_genes(
    runs: _Runs, conditions: list[Condition], borders: list[int]
) -> dict[Condition, Array]:
    """Return sizes × genes for each condition. The genes between two borders are of one kind."""
    sampler = runs.sampler
    alike = defaultdict(list)
    for condition in conditions:
        alike[_kind(sampler, condition), condition._replace(depths=())].append(condition)
    genes = borders[-1] - borders[0]
    groups = [_Group(runs, kind, members, genes) for (kind, _), members in alike.items()]
    for tile in _tiles(borders, len(sampler.numbers)):
        draws = _Tile(sampler, tile)
        for group in groups:
            if group.kind != "unknown":
                z, centre, spread = draws.log_expression(group.conditions[0])
                group.bound(z, draws.read_halvings, centre, spread, tile.start - borders[0])
    return {c: b for group in groups for c, b in zip(group.conditions, group.bounds, strict=True)}


class _Tile:
    """The rough draws of consecutive genes of one kind, as samples × genes."""

    def __init__(self, sampler: Sampler, genes: range) -> None:
        self._sampler, self._genes = sampler, np.arange(genes.start, genes.stop)
        self._own, self.read_halvings = rough_cell_draws(sampler.starts[0], genes.start, len(genes))

    def log_expression(self, condition: Condition) -> tuple[Array, float, float]:
        """Return z, centre and spread."""
        population = self._sampler.population
        if self._genes[0] < population.markers:
            exact = self._sampler.values(self._genes, condition._replace(depths=()))
            return np.ascontiguousarray(exact.T, dtype=np.float32), 0.0, 1.0
        low, high = population.levels(condition.noise_sd, 0.0)
        if self._genes[0] >= population.first_plain_gene:
            return self._own, low.mean, low.own
        values = rough_mixture(self._own, self._is_high, low.own, high.mean - low.mean, high.own)
        return values, low.mean, 1.0

    @cached_property
    def _is_high(self) -> Array:
        return self._sampler.mixture_is_high(self._genes)


def _tiles(borders: list[int], samples: int) -> Iterator[range]:
    width = min(max(_TILE_CELLS // samples // 64, 1), 24) * 64
    for first, end in pairwise(borders):
        for start in range(first, end, width):
            yield range(start, min(start + width, end))


def _kind(sampler: Sampler, condition: Condition) -> str:
    """Choose the tightest enclosure that is valid for the condition."""
    if not condition.depths:
        return "latent"
    low, high = sampler.population.levels(condition.noise_sd, 0.0)
    log_depth = math.log(condition.depths[1])
    reaches = [abs(level.mean) + NORMAL_REACH * level.own for level in (low, high)]
    if max(abs(log_depth), *reaches) > _FURTHEST_LOG:
        return "unknown"
    return "table" if _typical_mean(sampler, condition) < _DEEPEST_TABLED_MEAN else "proxy"


def _typical_mean(sampler: Sampler, condition: Condition) -> float:
    low, _ = sampler.population.levels(condition.noise_sd, 0.0)
    return condition.depths[1] * math.exp(low.mean + low.own**2 / 2)


def _log_error(sampler: Sampler, condition: Condition) -> float:
    """How far a rough log expression can be from the exact one, rounding included."""
    low, high = sampler.population.levels(condition.noise_sd, 0.0)
    size = abs(low.mean) + abs(high.mean) + 10 * (low.own + high.own) + _FURTHEST_LOG
    return max(low.own, high.own) * NORMAL_ERROR + size * 2.0**-21
