"""Which enclosure suits a condition, and which conditions can share one."""

import math
from collections import defaultdict
from functools import lru_cache
from typing import Literal, NamedTuple

from seqplan_workers.models.gaussian_poisson.population import Condition, Levels, Population
from seqplan_workers.models.gaussian_poisson.quick_normals import QUICK_ERROR
from seqplan_workers.numerics.rough import NORMAL_REACH

_DEEPEST_TABLED_MEAN = 80.0  # above it the proxy is as tight as the table, and cheaper
_FURTHEST_LOG = 40.0  # single precision holds no log expression or log depth beyond it
# Enclosing counts by their means adds √(Poisson variance / the rest) to r, whose SD is 1/√n by
# chance. Past this many SDs, squared, a study with weak markers would have to draw too many genes.
_MOST_NOISE = 0.65
_ALIKE_RANGES = 0.02  # in ln(most / least); the difference loosens the enclosure

Kind = Literal["latent", "table", "proxy", "means", "unknown"]


class Group(NamedTuple):
    """Conditions that have the same log expression, and are enclosed together."""

    kind: Kind
    conditions: list[Condition]
    levels: Levels  # of non-markers
    log_error: float  # how far a rough log expression can be from the exact one


@lru_cache(maxsize=64)
def groups_of(
    population: Population, conditions: tuple[Condition, ...], samples: int
) -> list[Group]:
    alike = defaultdict(list)
    for condition in conditions:
        levels, depths = population.levels(condition.noise_sd, 0.0), condition.depths
        kind = _kind(levels, depths, samples)
        # One set of means serves all depths that are in proportion.
        span = round(math.log(depths[1] / depths[0]) / _ALIKE_RANGES) if kind == "means" else 0
        alike[kind, levels, condition._replace(depths=()), span].append(condition)
    return [
        Group(kind, members, levels, _log_error(levels))
        for (kind, levels, *_), members in alike.items()
    ]


def typical_mean(levels: Levels, depth: float) -> float:
    return depth * math.exp(levels[0].mean + levels[0].own ** 2 / 2)


def _kind(levels: Levels, depths: tuple[float, ...], samples: int) -> Kind:
    """Choose the cheapest enclosure that is valid for the condition, and tight enough."""
    if not depths:
        return "latent"
    reaches = [abs(level.mean) + NORMAL_REACH * level.own for level in levels]
    if max(abs(math.log(depths[1])), *reaches) > _FURTHEST_LOG:
        return "unknown"
    mean = typical_mean(levels, depths[1])
    if mean < _DEEPEST_TABLED_MEAN:
        return "table"
    return "means" if samples < _MOST_NOISE * mean * math.expm1(levels[0].own ** 2) else "proxy"


def _log_error(levels: Levels) -> float:
    low, high = levels
    size = abs(low.mean) + abs(high.mean) + 10 * (low.own + high.own) + _FURTHEST_LOG
    return max(low.own, high.own) * QUICK_ERROR + size * 2.0**-21  # the last is rounding
