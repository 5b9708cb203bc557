"""Logistic regression with the elastic net's penalty, along a path of penalties.

It minimises Σ weight · loss + penalty · (share · |slopes|₁ + (1 - share) · |slopes|² / 2), with
weights that sum to 1: Friedman, Hastie and Tibshirani (2010), J Stat Softw 33:1. `columns` is
genes × samples.
"""

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Labels
from seqplan_workers.classifiers.log_loss import loss_at
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.elementary import exp

_TOLERANCE = 1e-9  # of the largest curvature × step² in a sweep
_LEAST_VARIANCE = 1e-5
_MOST_STEPS = 100
_MOST_SWEEPS = 10_000


def fit_path(
    columns: Floats, labels: Labels, weights: Floats, share: float, penalties: Floats
) -> tuple[Floats, Floats]:
    """Return penalties × genes slopes, and the intercepts. Penalties must fall."""
    slopes, intercepts = np.zeros((len(penalties), len(columns))), np.empty(len(penalties))
    positive = float(weights @ labels)
    current, intercept = np.zeros(len(columns)), np.log(positive / (1 - positive))
    pulls = np.abs(columns @ (weights * (labels - positive)))
    previous = penalties[0]
    for step, penalty in enumerate(penalties):
        l1, l2 = share * penalty, (1 - share) * penalty
        # The strong rule guesses who can enter: Tibshirani and others (2012), JRSS B 74:245.
        working = (current != 0) | (pulls >= 2 * l1 - share * previous)
        while True:
            genes = np.flatnonzero(working)
            intercept, errors = _solve(columns, genes, labels, weights, l1, l2, current, intercept)
            pulls = np.abs(columns @ errors)
            missed = (pulls > l1) & ~working
            if not missed.any():
                break
            working |= missed
        slopes[step], intercepts[step], previous = current, intercept, penalty
    return slopes, intercepts


@kernel
def _solve(
    columns: Floats,
    genes: Indices,
    labels: Labels,
    weights: Floats,
    l1: float,
    l2: float,
    slopes: Floats,
    intercept: float,
) -> tuple[float, Floats]:
    """Move these genes' slopes to their best by Newton steps. Return the intercept and errors."""
    design, fitted = np.ones((len(genes) + 1, len(labels))), np.empty(len(genes) + 1)
    for place in range(len(genes)):
        fitted[place] = slopes[genes[place]]
        for sample in range(len(labels)):
            design[place, sample] = columns[genes[place], sample]
    fitted[-1] = intercept
    errors, variances = np.empty(len(labels)), np.empty(len(labels))
    loss = _evaluate(design, labels, weights, l1, l2, fitted, errors, variances)
    for _ in range(_MOST_STEPS):
        trial, before = fitted.copy(), loss
        _descend(design, errors, variances, l1, l2, trial)
        for _ in range(40):
            loss = _evaluate(design, labels, weights, l1, l2, trial, errors, variances)
            if loss < before + _TOLERANCE:
                break
            for place in range(len(trial)):
                trial[place] = (trial[place] + fitted[place]) / 2
        fitted = trial
        if before - loss < 100 * _TOLERANCE:
            break
    for place in range(len(genes)):
        slopes[genes[place]] = fitted[place]
    return fitted[-1], errors


@kernel
def _evaluate(
    design: Floats,
    labels: Labels,
    weights: Floats,
    l1: float,
    l2: float,
    fitted: Floats,
    errors: Floats,
    variances: Floats,
) -> float:
    """Return the penalised loss, and fill in the samples' weighted errors and variances."""
    log_odds, loss = np.dot(fitted, design), 0.0
    for sample in range(len(labels)):
        probability = 1 / (1 + exp(-log_odds[sample]))
        errors[sample] = weights[sample] * (labels[sample] - probability)
        variances[sample] = weights[sample] * max(probability * (1 - probability), _LEAST_VARIANCE)
        loss += weights[sample] * loss_at(log_odds[sample], 1.0 * labels[sample])
    for slope in fitted[:-1]:
        loss += l1 * abs(slope) + l2 * slope * slope / 2
    return loss


@inlined
def _descend(
    design: Floats, errors: Floats, variances: Floats, l1: float, l2: float, fitted: Floats
) -> None:
    """Minimise the loss's quadratic approximation, one coefficient at a time.

    Sweeps leave out slopes of 0 until the others settle. The last row, the intercept's, bears no
    penalty.
    """
    last = len(design) - 1
    weighted, curvatures = np.empty(design.shape), np.empty(len(design))
    for row in range(len(design)):
        for sample in range(len(errors)):
            weighted[row, sample] = design[row, sample] * variances[sample]
        curvatures[row] = np.dot(weighted[row], design[row])
    all_rows = True
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for row in range(len(design)):
            if curvatures[row] > 0 and (all_rows or fitted[row] != 0):
                pull = np.dot(design[row], errors) + curvatures[row] * fitted[row]
                size = max(abs(pull) - l1 * (row < last), 0.0) / (
                    curvatures[row] + l2 * (row < last)
                )
                change = (size if pull > 0 else -size) - fitted[row]
                if change != 0:
                    fitted[row] += change
                    for sample in range(len(errors)):
                        errors[sample] -= change * weighted[row, sample]
                    largest = max(largest, curvatures[row] * change * change)
        if largest < _TOLERANCE and all_rows:
            break
        all_rows = largest < _TOLERANCE
