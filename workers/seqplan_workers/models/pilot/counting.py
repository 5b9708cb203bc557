"""What counting does to expression.

A gene's log expression is normal, with mean μ and biological SD σ, and its count is Poisson. The
pilot shows only log(1 + count). These tables lead back from the mean of that, the gene's *level*,
to μ, and say how much of its variance is biological, so that counting noise is not simulated twice.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from seqplan_workers.arrays import Floats, Indices

SIGMA_STEP = 0.05  # in log σ
SIGMAS = 0.03 * np.exp(SIGMA_STEP * np.arange(94))  # up to 3.1
_LOG_MEANS = np.linspace(-20, 26, 461)
_LOWEST_ROOT, _ROOT_STEP = 0.1, 0.0125  # levels are tabulated by their square roots
_LEVELS = (_LOWEST_ROOT + _ROOT_STEP * np.arange(380)) ** 2
_MOST_DEPTHS = 32
_MOST_SUMMED_MEAN = 300


@dataclass(frozen=True)
class Counting:
    """Tables of σ × level, averaged over the pilot's libraries. Read them with `look_up`."""

    log_mean: Floats  # μ, at a size factor of 1
    variance: Floats  # of log(1 + count)
    slope: Floats  # of the level against μ; slope × σ is the biological SD that shows

    @classmethod
    def of(cls, log_size_factors: Floats) -> Self:
        depths = log_size_factors
        if len(depths) > _MOST_DEPTHS:
            depths = np.array([d.mean() for d in np.array_split(np.sort(depths), _MOST_DEPTHS)])
        shifted = _LOG_MEANS + depths[:, None]
        tables = np.empty((3, len(SIGMAS), len(_LEVELS)))
        for row, moments in enumerate(zip(*_moments(), strict=True)):
            level, variance = (np.interp(shifted, _LOG_MEANS, m).mean(axis=0) for m in moments)
            columns = _LOG_MEANS, variance, np.gradient(level, _LOG_MEANS)
            tables[:, row] = [np.interp(_LEVELS, level, column) for column in columns]
        return cls(*tables)


def look_up(table: Floats, sigmas: Indices, levels: Floats) -> Floats:
    """Read a table of `Counting`. `sigmas` are places in `SIGMAS`, and broadcast with `levels`."""
    roots = np.sqrt(np.clip(levels, _LEVELS[0], _LEVELS[-1]))
    return _between(table, sigmas, (roots - _LOWEST_ROOT) / _ROOT_STEP)


def expected_level(sigmas: Indices, log_means: Floats) -> Floats:
    """Return the mean of log(1 + count) in one library."""
    places = (log_means - _LOG_MEANS[0]) / (_LOG_MEANS[1] - _LOG_MEANS[0])
    return _between(_moments()[0], sigmas, places)


def _between(table: Floats, rows: Indices, places: Floats) -> Floats:
    left = np.clip(places.astype(np.int64), 0, table.shape[1] - 2)
    share = np.clip(places - left, 0, 1)
    return table[rows, left] * (1 - share) + table[rows, left + 1] * share


@cache
def _moments() -> tuple[Floats, Floats]:
    """σ × μ: the mean and variance of log(1 + count), by Gauss–Hermite quadrature."""
    log_rates = np.linspace(-60, 66, 2521)
    poisson_mean, poisson_variance = _poisson_moments(log_rates)
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    weights /= weights.sum()
    at = _LOG_MEANS[:, None] + SIGMAS[:, None, None] * nodes
    levels = np.interp(at, log_rates, poisson_mean)
    mean = levels @ weights
    within = np.interp(at, log_rates, poisson_variance)
    return mean, ((levels - mean[..., None]) ** 2 + within) @ weights


def _poisson_moments(log_rates: Floats) -> tuple[Floats, Floats]:
    """The same for fixed rates: summed where they are small, and by the delta method above."""
    rates = np.exp(log_rates)
    variance = rates / (1 + rates) ** 2
    mean = np.log1p(rates) - variance / 2
    small = rates < _MOST_SUMMED_MEAN
    counts = np.arange(2 * _MOST_SUMMED_MEAN)
    log_factorials = np.cumsum(np.log(np.maximum(counts, 1)))
    masses = np.exp(log_rates[small, None] * counts - rates[small, None] - log_factorials)
    mean[small] = masses @ np.log1p(counts)
    variance[small] = masses @ np.log1p(counts) ** 2 - mean[small] ** 2
    return mean, variance
