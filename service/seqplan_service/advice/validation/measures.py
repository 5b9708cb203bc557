"""How well a validation study of some size would pin down each measure of a classifier.

The true value is not known beforehand, so widths and powers are means over equally likely ones.
"""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from typing import Any, Self

import numpy as np
from scipy.special import bdtr, expit, gammaln, ndtr, ndtri, xlog1py, xlogy

from seqplan_workers.arrays import Floats
from seqplan_workers.metrics import variances
from seqplan_workers.metrics.intervals import (
    Z_95,
    log_ratio_variance,
    share_interval,
    slope_variance,
)

_MOST_SUMMED = 2000  # samples; with more, the mean width is that of the mean count to 0.1%
_NORMAL_SCORES = np.linspace(-8, 8, 321)
_CALIBRATED_AUCS = 0.51, 0.999  # outside them, a slope can hardly be estimated


class Measure(ABC):
    """`sizes` are the study's samples in each class."""

    values: Floats

    @abstractmethod
    def width(self, sizes: Any) -> float:
        """The expected width of the 95% interval."""

    def power(self, sizes: Any, floor: float, alpha: float) -> float:
        """The chance that a one-sided test at level `alpha` shows a value above the floor."""
        raise NotImplementedError

    def smooth_power(self, sizes: Any, floor: float, alpha: float) -> float:
        """No less than the power, and without its ups and downs from one size to the next."""
        return self.power(sizes, floor, alpha)


class Share(Measure):
    """A sensitivity or a specificity, by exact binomial calculation."""

    def __init__(self, values: Floats, of_class: int) -> None:
        self.values, self._class = values, of_class

    def width(self, sizes: Any) -> float:
        samples = sizes[self._class]
        if samples > _MOST_SUMMED:
            low, high = share_interval(samples * self.values, samples)
            return float(np.mean(high - low))
        hits, true = np.arange(samples + 1), self.values[:, None]
        ways = gammaln(samples + 1) - gammaln(hits + 1) - gammaln(samples - hits + 1)
        chances = np.exp(ways + xlogy(hits, true) + xlog1py(samples - hits, -true)).mean(axis=0)
        low, high = share_interval(hits, samples)
        return float(chances @ (high - low))

    def power(self, sizes: Any, floor: float, alpha: float) -> float:
        samples = sizes[self._class]
        return _fewer_misses(_too_many(samples, floor, alpha), samples, self.values)

    def smooth_power(self, sizes: Any, floor: float, alpha: float) -> float:
        """That of the test which, at the critical count, tosses a coin to spend all of `alpha`."""
        samples = sizes[self._class]
        misses = _too_many(samples, floor, alpha)
        levels, powers = (
            [_fewer_misses(count, samples, true) for count in (misses, misses + 1)]
            for true in (floor, self.values)
        )
        return float(np.interp(alpha, levels, powers))


def _fewer_misses(misses: int, samples: int, true: Any) -> float:
    return float(np.mean(bdtr(misses - 1, samples, 1 - true))) if misses else 0.0


def _too_many(samples: int, floor: float, alpha: float) -> int:
    """The fewest misses with which the exact test fails."""
    return bisect_left(range(samples), True, key=lambda k: bdtr(k, samples, 1 - floor) > alpha)


class Auc(Measure):
    """With the variance of Newcombe (2006), as in Riley et al. (2024)."""

    def __init__(self, values: Floats) -> None:
        self.values = values

    def width(self, sizes: Any) -> float:
        return float(2 * Z_95 * np.sqrt(variances.auc(self.values, sizes)).mean())

    def power(self, sizes: Any, floor: float, alpha: float) -> float:
        critical = floor - ndtri(alpha) * np.sqrt(variances.auc(np.array(floor), sizes))
        se = np.sqrt(variances.auc(self.values, sizes))
        return float(ndtr((self.values - critical) / np.maximum(se, 1e-12)).mean())


class Slope(Measure):
    """The calibration slope of a classifier that is in truth well calibrated."""

    values = np.ones(1)

    def __init__(self, log_odds: Floats, shares: Floats) -> None:
        """Along their last axis: the log odds that people get, and the share who get each."""
        self._log_odds, self._shares = log_odds, shares
        self._sd = self._sd_at(1.0)

    @classmethod
    def of_normal_scores(cls, aucs: Floats, prevalence: float) -> Self:
        """Log odds that are normal in each class have variance 2 Φ⁻¹(AUC)², and that gap."""
        sd = math.sqrt(2) * ndtri(np.clip(aucs, *_CALIBRATED_AUCS))[:, None]
        centred = math.log(prevalence / (1 - prevalence)) + sd * _NORMAL_SCORES
        density = np.exp(-(_NORMAL_SCORES**2) / 2)
        shares = np.outer([1 - prevalence, prevalence], density / density.sum())
        return cls(np.hstack([centred - sd**2 / 2, centred + sd**2 / 2]), shares.ravel())

    def width(self, sizes: Any) -> float:
        return float(2 * Z_95 * self._sd.mean() / math.sqrt(sum(sizes)))

    def power(self, sizes: Any, floor: float, alpha: float) -> float:
        """Wald's test takes its standard error at the slope that was found, which is below 1."""
        root = math.sqrt(sum(sizes))
        found = np.minimum(floor - ndtri(alpha) * self._sd / root, 1)
        critical = floor - ndtri(alpha) * self._sd_at(found[..., None]) / root
        return float(ndtr((1 - critical) * root / self._sd).mean())

    def _sd_at(self, slope: Any) -> Floats:
        return np.sqrt(slope_variance(self._log_odds, expit(slope * self._log_odds), self._shares))


class ObservedOverExpected(Measure):
    """Whether the probabilities are right on average."""

    values = np.ones(1)

    def __init__(self, prevalence: float) -> None:
        self._prevalence = prevalence

    def width(self, sizes: Any) -> float:
        variance = log_ratio_variance(self._prevalence * sum(sizes), sum(sizes))
        return 2 * math.sinh(min(Z_95 * math.sqrt(variance), 100))
