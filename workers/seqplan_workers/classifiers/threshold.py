"""Where to cut a classifier's scores, so that it meets a sensitivity and a specificity."""

import math
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from seqplan_workers.arrays import Floats, Mask


class Targets(NamedTuple):
    """What a threshold aims for. At least one is given."""

    sensitivity: float | None = None
    specificity: float | None = None


def threshold_for(scores: Floats, is_positive: Mask, targets: Targets) -> float:
    """Return the score above which to call a sample positive, from held-out scores.

    A cut that just reaches one target on these scores misses it on new samples half of the time.
    So with two targets, it lies between their two cuts, as many standard errors from each.
    """
    cases, controls = scores[is_positive], scores[~is_positive]
    shared = (cases.var() + controls.var()) / 2 or 1.0
    misses = targets.sensitivity and 1 - targets.sensitivity
    wanted = [
        (own, share) for own, share in ((cases, misses), (controls, targets.specificity)) if share
    ]
    # Weibull's quantile is right on average. Between two cuts, the steadier usual one does better.
    method: Literal["linear", "weibull"] = "linear" if all(targets) else "weibull"
    cuts = [np.quantile(own, share, method=method) for own, share in wanted]
    weights = [1 / _standard_error(own, share, shared) for own, share in wanted]
    return float(np.average(cuts, weights=weights))


def _standard_error(scores: Floats, share: float, shared_variance: float) -> float:
    """Of a normal quantile. A class's variance is drawn towards the other's: it may even be 0."""
    variance = (scores.var() + shared_variance) / 2
    return math.sqrt(variance * (1 + NormalDist().inv_cdf(share) ** 2 / 2) / len(scores))
