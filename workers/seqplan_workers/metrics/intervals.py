"""95% confidence intervals for what a validation study observes.

A study is sized by the same formulas that will later report it.
"""

import math
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaincinv, expit

from seqplan_workers.arrays import Floats, Mask
from seqplan_workers.metrics import variances

_TAIL = 0.025
Z_95 = NormalDist().inv_cdf(1 - _TAIL)
_MOST_STEPS = 50


class Observed(NamedTuple):
    """All three are NaN where the samples cannot say."""

    value: float
    low: float
    high: float


_UNKNOWN = Observed(math.nan, math.nan, math.nan)


def share_interval(hits: Any, samples: int) -> tuple[Any, Any]:
    """The exact interval of Clopper and Pearson (1934). `hits` may be an array."""

    def lower(count: Any) -> Any:
        return np.where(count > 0, betaincinv(count, samples - count + 1, _TAIL), 0.0)[()]

    return lower(hits), 1 - lower(samples - hits)


def auc_interval(auc: float, negatives: int, positives: int) -> tuple[float, float]:
    """The values that a score test would not reject (Newcombe 2006). It has a width even at 1."""
    from scipy.optimize import brentq

    def excess(true: float) -> float:
        variance = variances.auc(np.array(true), (negatives, positives))
        return float((auc - true) ** 2 - Z_95**2 * variance)

    inside = min(max(auc, 1e-9), 1 - 1e-9)
    return brentq(excess, 0, inside) if auc else 0.0, brentq(excess, inside, 1) if auc < 1 else 1.0


def slope_variance(log_odds: Floats, fitted: Floats, weights: Any = 1.0) -> Floats:
    """Of a calibration slope, from the Fisher information of the samples along the last axis."""
    information = weights * fitted * (1 - fitted)
    centre = np.average(log_odds, axis=-1, weights=information, keepdims=True)
    return 1 / np.sum(information * (log_odds - centre) ** 2, axis=-1)


def calibration_slope(log_odds: Floats, truth: Mask) -> Observed:
    """The slope of a logistic regression of the class on the log odds, with Wald's interval.

    Below 1, the probabilities are too sure. It has no value if the classes do not overlap.
    """
    cases, controls = log_odds[truth], log_odds[~truth]
    if cases.min(initial=np.inf) >= controls.max(initial=-np.inf):
        return _UNKNOWN
    if controls.min() >= cases.max():
        return _UNKNOWN
    design, line = np.column_stack([np.ones(len(truth)), log_odds]), np.zeros(2)
    for _ in range(_MOST_STEPS):  # Newton's method
        fitted = expit(design @ line)
        curvature = (design.T * fitted * (1 - fitted)) @ design
        line += (step := np.linalg.solve(curvature, design.T @ (truth - fitted)))
        if np.abs(step).max() < 1e-9:
            half = Z_95 * math.sqrt(slope_variance(log_odds, fitted))
            return Observed(line[1], line[1] - half, line[1] + half)
    return _UNKNOWN


def log_ratio_variance(cases: float, samples: float) -> float:
    """Of the log of observed over expected cases (Riley et al. 2024)."""
    return (1 - cases / samples) / cases


def observed_over_expected(probabilities: Floats, truth: Mask) -> Observed:
    """The cases that there are, over those that the probabilities foretell."""
    if not (cases := int(np.count_nonzero(truth))) or not (expected := probabilities.sum()):
        return _UNKNOWN
    factor = math.exp(Z_95 * math.sqrt(log_ratio_variance(cases, len(truth))))
    return Observed(ratio := cases / expected, ratio / factor, ratio * factor)
