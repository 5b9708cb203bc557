"""Turning a classifier's scores into log odds."""

import math

import numpy as np

from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.classifiers.base import Predictor
from seqplan_workers.classifiers.log_loss import loss_at
from seqplan_workers.classifiers.odds import (
    OddsPredictor,
    against_class_0,
    class_means,
    prior_log_odds,
    sample_weights,
)
from seqplan_workers.compiled import inlined, kernel

_RIDGE = 1e-12  # keeps Newton's step finite when all margins are equal
_NO_SPREAD = 1e-6  # of the mean scores' squares: stands in where each class has one score
_SHORTEST_STEP = 1e-10
_LEAST_SLOPE = 1e-4  # a rule that fails on held-out samples is flattened, but never turned round


def moves_boundaries(labels: Labels) -> bool:
    """Whether calibration can change a sample's class, or the order of a class's probabilities."""
    sizes = np.bincount(labels, minlength=2)
    return bool(len(sizes) > 2 or sizes[0] != sizes[1])


class Recalibrated(OddsPredictor):
    """A rule, rescaled by the scores that the training samples got when they were held out.

    A rule fits a smaller class's noise more closely, so new samples of that class fall short of
    its boundary. The boundary is therefore moved midway between the classes' held-out means.
    Two equal classes have no such bias, and keep it where it is.
    """

    def __init__(self, rule: Predictor, held_out: Floats, labels: Labels, balanced: bool) -> None:
        self.rule, self.fallbacks = rule, rule.fallbacks
        self.boundary = class_means(held_out, labels).mean(axis=0) * moves_boundaries(labels)
        mixing = np.ones((1, 1))
        if len(self.boundary) > 1:
            mixing, shift = _discriminant(held_out - self.boundary, labels)
            self.boundary += shift
        scores, weights = (held_out - self.boundary) @ mixing, sample_weights(labels, balanced=True)
        slope, _ = fit_sigmoid(*_pairwise(scores, labels, weights), False)
        self.slopes = max(slope, _LEAST_SLOPE) * mixing
        self.prior = prior_log_odds(labels, balanced)

    def log_odds(self, values: Floats) -> Floats:
        return self.rescaled(self.rule.log_odds(values))

    def rescaled(self, scores: Floats) -> Floats:
        """Turn the rule's own scores into log odds."""
        return (scores - self.boundary) @ self.slopes + self.prior


def _discriminant(log_odds: Floats, labels: Labels) -> tuple[Floats, Floats]:
    """Return LDA of the centred held-out scores, as (log odds - shift) @ mixing.

    Without it, a class that lies between two others seldom has the highest score (Hastie,
    Tibshirani and Friedman 2009, section 4.2). Few samples estimate the classes' mean scores, so
    these are held to what a working rule gives: a symmetric table with positive eigenvalues.
    """
    sizes, identity = np.bincount(labels), np.eye(log_odds.shape[1] + 1)
    centring = identity - 1 / len(sizes)
    scores = log_odds @ centring[1:]
    means = class_means(scores, labels)
    residuals = (scores - means[labels]) / np.sqrt(sizes[labels] * len(sizes))[:, None]
    spread = residuals.T @ residuals
    variance = np.trace(spread) / (len(sizes) - 1) + _NO_SPREAD * np.mean(means**2) + _RIDGE
    strengths, axes = np.linalg.eigh((means + means.T) / 2)
    standard_error = np.sqrt(variance * np.mean(1 / sizes))
    means = axes * np.maximum(strengths, standard_error) @ axes.T @ centring
    slopes = np.linalg.solve(spread + variance * identity, means)  # shrunk halfway to a sphere
    mixing = against_class_0(centring[1:] @ slopes)
    shift = np.linalg.solve(mixing.T, against_class_0(np.sum(means * slopes, axis=0) / 2))
    return mixing * (len(mixing) / np.trace(mixing)), shift.astype(np.float64)


@kernel
def _pairwise(log_odds: Floats, labels: Labels, weights: Floats) -> tuple[Floats, Labels, Floats]:
    """Set each sample's class against each other one. Return the log odds of the later of the two,
    whether that is the sample's own, and an equal share of the sample's weight."""
    samples, others = log_odds.shape
    margins, shares = np.empty(samples * others), np.empty(samples * others)
    is_later = np.empty(samples * others, np.int8)
    for sample in range(samples):
        for other in range(others):
            own, place = np.int64(labels[sample]), sample * others + other
            earlier, later = (other, own) if other < own else (own, other + 1)
            behind = log_odds[sample, earlier - 1] if earlier else 0.0
            margins[place] = log_odds[sample, later - 1] - behind
            is_later[place], shares[place] = later == own, weights[sample] / others
    return margins, is_later, shares


@inlined
def _loss(margins: Floats, targets: Floats, weights: Floats, slope: float, shift: float) -> float:
    total = 0.0
    for sample in range(len(margins)):
        total += weights[sample] * loss_at(slope * margins[sample] + shift, targets[sample])
    return total


@inlined
def _targets(labels: Labels, weights: Floats) -> Floats:
    """Platt's targets: 0 and 1, each moved inwards by Laplace's rule, so that slopes are finite."""
    positives = negatives = 0.0
    for sample in range(len(labels)):
        positives += weights[sample] * labels[sample]
        negatives += weights[sample] * (not labels[sample])
    targets = weights.copy()
    for sample in range(len(labels)):
        targets[sample] = 1 - 1 / (positives + 2) if labels[sample] else 1 / (negatives + 2)
    return targets


@kernel
def fit_sigmoid(
    margins: Floats, labels: Labels, weights: Floats, shifted: bool
) -> tuple[float, float]:
    """Fit log odds = slope · margin + shift, with no shift unless `shifted`.

    Platt's method, by Newton steps with backtracking: Lin, Lin and Weng (2007), Mach Learn 68:267.
    """
    targets = _targets(labels, weights)
    slope = shift = 0.0
    loss = _loss(margins, targets, weights, slope, shift)
    for _ in range(100):
        by_slope = by_shift = mixed = 0.0
        slope_curve = shift_curve = _RIDGE
        for sample in range(len(margins)):
            margin = margins[sample]
            fitted = 1 / (1 + math.exp(-slope * margin - shift))
            error = weights[sample] * (targets[sample] - fitted)
            curve = weights[sample] * fitted * (1 - fitted)
            by_slope += error * margin
            slope_curve += curve * margin * margin
            by_shift += error * shifted
            mixed += curve * margin * shifted
            shift_curve += curve
        if max(abs(by_slope), abs(by_shift)) < 1e-5:
            break
        determinant = slope_curve * shift_curve - mixed * mixed
        slope_step = (shift_curve * by_slope - mixed * by_shift) / determinant
        shift_step = (slope_curve * by_shift - mixed * by_slope) / determinant
        length = 1.0
        while length > _SHORTEST_STEP:
            new_slope, new_shift = slope + length * slope_step, shift + length * shift_step
            new_loss = _loss(margins, targets, weights, new_slope, new_shift)
            if new_loss < loss:
                slope, shift, loss = new_slope, new_shift, new_loss
                break
            length /= 2
        else:
            break
    return slope, shift
