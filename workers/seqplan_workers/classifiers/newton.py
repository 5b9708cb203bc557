"""Logistic regression with a ridge penalty, by Newton's method with conjugate gradients.

It minimises Σ weight · log(1 + exp(∓ log odds)) + penalty · |slopes|² / 2. The design is
variables × samples, and its last row is the intercept's ones, which bears no penalty.
"""

import math

import numpy as np

from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.classifiers.log_loss import loss_at
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.elementary import exp

_MOST_STEPS = 200
_TOLERANCE = 1e-11  # of the fall that a step promises, relative to the loss


@inlined
def _add(to: Floats, factor: float, vector: Floats) -> None:
    for index in range(len(to)):
        to[index] += factor * vector[index]


@inlined
def _newton_step(design: Floats, curvature: Floats, penalty: float, downhill: Floats) -> Floats:
    """Solve Hessian · step = downhill, to 5%, which is enough for a digit or more a step."""
    step, residual, direction = np.zeros(len(design)), downhill.copy(), downhill.copy()
    size = np.dot(residual, residual)
    enough = size / 400
    for _ in range(5 * len(design)):
        if size <= enough:
            break
        change = np.dot(direction, design)
        for sample in range(len(change)):
            change[sample] *= curvature[sample]
        pushed = np.dot(design, change)
        _add(pushed[:-1], penalty, direction)
        length = size / np.dot(direction, pushed)
        _add(step, length, direction)
        _add(residual, -length, pushed)
        size, previous = np.dot(residual, residual), size
        for index in range(len(direction)):
            direction[index] = residual[index] + size / previous * direction[index]
    return step


@kernel
def _objective(
    design: Floats, labels: Labels, weights: Floats, penalty: float, coefficients: Floats
) -> tuple[float, Floats]:
    """Return the penalised loss and the log odds."""
    log_odds = np.dot(coefficients, design)
    losses = np.empty(len(labels))
    for sample in range(len(labels)):
        losses[sample] = loss_at(log_odds[sample], 1.0 * labels[sample])
    slopes = coefficients[:-1]
    return np.dot(weights, losses) + penalty * np.dot(slopes, slopes) / 2, log_odds


@kernel
def fit_ridge(
    design: Floats, labels: Labels, weights: Floats, penalty: float, start: Floats
) -> Floats:
    """Return the coefficients, one for each row of the design."""
    coefficients = start
    loss, log_odds = _objective(design, labels, weights, penalty, coefficients)
    errors, curvature = np.empty(len(labels)), np.empty(len(labels))
    for _ in range(_MOST_STEPS):
        for sample in range(len(labels)):
            small = exp(-abs(log_odds[sample]))
            wrong = (log_odds[sample] > 0) != labels[sample]
            miss = weights[sample] * (1.0 if wrong else small) / (1 + small)
            errors[sample] = miss if labels[sample] else -miss
            curvature[sample] = weights[sample] * small / (1 + small) ** 2
        downhill = np.dot(design, errors)
        _add(downhill[:-1], -penalty, coefficients)
        step = _newton_step(design, curvature, penalty, downhill)
        promise = np.dot(step, downhill)
        for halvings in range(40):
            trial = coefficients.copy()
            _add(trial, math.pow(0.5, halvings), step)
            trial_loss, log_odds = _objective(design, labels, weights, penalty, trial)
            if trial_loss < loss:
                coefficients, loss = trial, trial_loss
                break
        else:
            break
        if promise < _TOLERANCE * loss:
            break
    return coefficients
