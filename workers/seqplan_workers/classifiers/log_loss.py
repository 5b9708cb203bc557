"""Logarithms for likelihoods, in forms that vectorise."""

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
