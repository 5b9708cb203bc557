"""Logarithms for likelihoods, in forms that vectorise."""

import numpy as np

from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.compiled import inlined
from seqplan_workers.numerics.elementary import exp, log


@inlined
def log_one_plus(x: float) -> float:
    """ln(1 + x), with what rounding the sum loses put back."""
    whole = 1 + x
    return log(whole) + (x - (whole - 1)) / whole


@inlined
def loss_at(log_odds: float, target: float) -> float:
    """The cross-entropy of one sample."""
    return (max(log_odds, 0.0) - target * log_odds) + log_one_plus(exp(-abs(log_odds)))


def log_losses(log_odds: Floats, truth: Labels) -> Floats:
    """The cross-entropy of each sample, for any number of rows of log odds."""
    return np.logaddexp(0, np.where(truth, -log_odds, log_odds))
