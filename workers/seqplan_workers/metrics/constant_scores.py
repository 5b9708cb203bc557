"""What a classifier scores by giving every sample the same probabilities.

`shares` are the classes' shares of the test samples, and `given` are those probabilities.
"""

import math
from collections.abc import Sequence

from seqplan_workers.metrics.scores import PARTIAL_GINI_CUTOFF

Shares = Sequence[float]


def accuracy(shares: Shares, given: Shares) -> float:
    return shares[_called(given)]


def error(shares: Shares, given: Shares) -> float:
    return sum(share for label, share in enumerate(shares) if label != _called(given))


def balanced_error(shares: Shares, given: Shares) -> float:
    return 1 - 1 / len(shares)


def sensitivity(shares: Shares, given: Shares) -> float:
    return float(_called(given)) if len(shares) == 2 else 1 / len(shares)


def specificity(shares: Shares, given: Shares) -> float:
    return 1 - sensitivity(shares, given)


def ppv(shares: Shares, given: Shares) -> float:
    return accuracy(shares, given) if len(shares) > 2 or _called(given) else math.nan


def npv(shares: Shares, given: Shares) -> float:
    if len(shares) == 2:
        return math.nan if _called(given) else shares[0]
    return 1 - error(shares, given) / (len(shares) - 1)


def calibration_error(shares: Shares, given: Shares) -> float:
    return sum(abs(s - p) for s, p in zip(shares, given, strict=True)) / len(shares)


def partial_gini(shares: Shares, given: Shares) -> float:
    return 0.0 if given[1] <= PARTIAL_GINI_CUTOFF else math.nan


def brier(shares: Shares, given: Shares) -> float:
    misses = [s * (1 - p) ** 2 + (1 - s) * p**2 for s, p in zip(shares, given, strict=True)]
    return misses[1] if len(misses) == 2 else sum(misses)


def _called(given: Shares) -> int:
    return given.index(max(given))
