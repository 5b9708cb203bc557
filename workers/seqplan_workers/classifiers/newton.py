"""Logistic regression with a ridge penalty, by Newton's method with conjugate gradients.

It minimises Σ weight · cross-entropy + penalty · |slopes|² / 2. The design is variables × samples,
and its last row is the intercept's ones, which bears no penalty. The coefficients are
`log_loss.score_rows` × variables.
"""

import math

import numpy as np

from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.classifiers.log_loss import loss_and_derivatives
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.sums import multiply

_MOST_STEPS = 200
_TOLERANCE = 1e-11  # of the fall that a step promises, relative to the loss
_NO_LOSS = 1e-9  # only classes that are separated, with next to no penalty, come down to this


@inlined
def _add(to: Floats, factor: float, table: Floats, columns: int) -> None:
    for row in range(len(to)):
        for column in range(columns):
            to[row, column] += factor * table[row, column]


@inlined
def _dot(first: Floats, second: Floats) -> float:
    return np.dot(first.ravel(), second.ravel())


@inlined
def _bend(change: Floats, variances: Floats, ties: Floats, shared: Floats) -> None:
    """Multiply each sample's change of scores by its Hessian."""
    rows, samples = change.shape
    for row in range(len(ties)):
        for sample in range(samples):
            shared[sample] = (shared[sample] if row else 0.0) + ties[row, sample] * change[
                row, sample
            ]
    for row in range(rows):
        for sample in range(samples):
            change[row, sample] *= variances[row, sample]
    for row in range(len(ties)):
        for sample in range(samples):
            change[row, sample] -= ties[row, sample] * shared[sample]


@inlined
def _newton_step(
    design: Floats, variances: Floats, ties: Floats, penalty: float, downhill: Floats
) -> Floats:
    """Solve Hessian · step = downhill, to 5%, which is enough for a digit or more a step."""
    step, residual, direction = np.zeros(downhill.shape), downhill.copy(), downhill.copy()
    size, variables, shared = _dot(residual, residual), len(design), np.empty(design.shape[1])
    change, pushed, enough = np.empty(variances.shape), np.empty(step.shape), size / 400
    for _ in range(5 * step.size):
        if size <= enough:
            break
        multiply(direction, design, change)
        _bend(change, variances, ties, shared)
        multiply(change, design.T, pushed)
        _add(pushed, penalty, direction, variables - 1)
        length = size / _dot(direction, pushed)
        _add(step, length, direction, variables)
        _add(residual, -length, pushed, variables)
        size, previous = _dot(residual, residual), size
        for row in range(len(step)):
            for place in range(variables):
                direction[row, place] = (
                    residual[row, place] + size / previous * direction[row, place]
                )
    return step


@kernel
def _objective(
    design: Floats, labels: Labels, weights: Floats, penalty: float, coefficients: Floats
) -> tuple[float, Floats, Floats, Floats]:
    """Return `loss_and_derivatives`, with the penalty added to the loss."""
    scores = multiply(coefficients, design, np.empty((len(coefficients), len(labels))))
    loss, errors, variances, ties = loss_and_derivatives(scores, labels, weights)
    for row in range(len(coefficients)):
        slopes = coefficients[row, :-1]
        loss += penalty * np.dot(slopes, slopes) / 2
    return loss, errors, variances, ties


@kernel
def fit_ridge(
    design: Floats, labels: Labels, weights: Floats, penalty: float, start: Floats
) -> Floats:
    """Return the best coefficients, searching from `start`."""
    coefficients = start
    loss, errors, variances, ties = _objective(design, labels, weights, penalty, coefficients)
    for _ in range(_MOST_STEPS):
        downhill = multiply(errors, design.T, np.empty(start.shape))
        _add(downhill, -penalty, coefficients, len(design) - 1)
        step = _newton_step(design, variances, ties, penalty, downhill)
        promise = _dot(step, downhill)
        for halvings in range(40):
            trial = coefficients.copy()
            _add(trial, math.pow(0.5, halvings), step, len(design))
            trial_loss, errors, variances, ties = _objective(
                design, labels, weights, penalty, trial
            )
            if trial_loss < loss:
                coefficients, loss = trial, trial_loss
                break
        else:
            break
        if promise < _TOLERANCE * loss or loss < _NO_LOSS:
            break
    return coefficients
