"""Logarithms for likelihoods, in forms that vectorise."""

import numpy as np

from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.classifiers.odds import with_class_0
from seqplan_workers.compiled import inlined, kernel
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
    """The cross-entropy of each sample, for any number of tables of log odds."""
    scores = with_class_0(log_odds)
    return np.logaddexp.reduce(scores - scores[..., np.arange(len(truth)), truth, None], axis=-1)


def score_rows(classes: int) -> int:
    """A logistic model has one score for two classes, and otherwise one for each."""
    return 1 if classes == 2 else classes


@kernel
def loss_and_derivatives(
    scores: Floats, labels: Labels, weights: Floats
) -> tuple[float, Floats, Floats, Floats]:
    """Return the weighted cross-entropy of `score_rows` × samples, then errors, variances, ties.

    The errors are minus its gradient. A sample's Hessian is diag(variances) - ties tiesᵀ, and a
    lone score has no ties.
    """
    errors, variances = np.empty(scores.shape), np.empty(scores.shape)
    ties = np.empty((0 if len(scores) == 1 else len(scores), len(labels)))
    if len(scores) == 1:
        losses = _binomial(scores[0], labels, weights, errors[0], variances[0])
    else:
        losses = _multinomial(scores, labels, weights, errors, variances, ties)
    return np.dot(weights, losses), errors, variances, ties


@inlined
def _binomial(
    log_odds: Floats, labels: Labels, weights: Floats, errors: Floats, variances: Floats
) -> Floats:
    losses = np.empty(len(labels))
    for sample in range(len(labels)):
        small, positive = exp(-abs(log_odds[sample])), labels[sample] == 1
        wrong = (log_odds[sample] > 0) != positive
        miss = weights[sample] * (1.0 if wrong else small) / (1 + small)
        errors[sample] = miss if positive else -miss
        variances[sample] = weights[sample] * small / (1 + small) ** 2
        losses[sample] = wrong * abs(log_odds[sample]) + log_one_plus(small)
    return losses


@inlined
def _multinomial(
    scores: Floats, labels: Labels, weights: Floats, errors: Floats, variances: Floats, ties: Floats
) -> Floats:
    classes, samples = scores.shape
    top, total, losses = scores[0].copy(), np.zeros(samples), np.empty(samples)
    for label in range(1, classes):
        for sample in range(samples):
            top[sample] = max(top[sample], scores[label, sample])
    for label in range(classes):
        for sample in range(samples):
            ties[label, sample] = exp(scores[label, sample] - top[sample])
            total[sample] += ties[label, sample]
    for label in range(classes):
        for sample in range(samples):
            probability, weight = ties[label, sample] / total[sample], weights[sample]
            errors[label, sample] = weight * ((labels[sample] == label) - probability)
            variances[label, sample] = weight * probability
            ties[label, sample] = np.sqrt(weight) * probability
    for sample in range(samples):
        losses[sample] = top[sample] - scores[labels[sample], sample] + log(total[sample])
    return losses
