"""Unpenalised logistic regression, which for two classes is step for step R's glm."""

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Labels
from seqplan_workers.classifiers.linear_algebra import solve_positive
from seqplan_workers.classifiers.newton import fit_ridge
from seqplan_workers.classifiers.odds import Hyperplane, against_class_0, classes_from

_MOST_STEPS = 25
_TOLERANCE = 1e-8  # of the deviance's relative change
_DEPENDENT = 1e-9  # the share of a gene's length that earlier genes leave unexplained
_EPSILON = np.finfo(float).eps
_EXTREME = 30  # R holds fitted probabilities at ε or 1 - ε beyond these log odds


def fit_glm(values: Floats, labels: Labels, weights: Floats) -> Hyperplane:
    """Fit the first linearly independent genes."""
    kept, classes = _first_independent(values), int(labels.max()) + 1
    design = np.column_stack([values[:, kept], np.ones(len(labels))])
    if classes == 2:
        coefficients = _reweighted_least_squares(design, labels, weights)[:, None]
    else:
        start = np.zeros((classes, design.shape[1]))
        found = fit_ridge(np.ascontiguousarray(design.T), labels, weights, 0.0, start)
        coefficients = against_class_0(found.T)
    slopes = np.zeros((values.shape[1], classes - 1))
    slopes[kept] = coefficients[:-1]
    notes = {
        "logistic regression left out genes that earlier ones explain": len(kept) < len(slopes),
        "logistic regression separated the classes, so its probabilities are extreme": (
            np.array_equal(classes_from(design @ coefficients), labels)
        ),
    }
    return Hyperplane(slopes, coefficients[-1], tuple(note for note in notes if notes[note]))


def _reweighted_least_squares(design: Floats, labels: Labels, weights: Floats) -> Floats:
    fitted = (weights * labels + 0.5) / (weights + 1)
    log_odds = np.log(fitted / (1 - fitted))
    coefficients, deviance = np.zeros(design.shape[1]), _deviance(fitted, labels, weights)
    for _ in range(_MOST_STEPS):
        variance = fitted * (1 - fitted)
        # Solving for the change keeps the rounding of the normal equations from piling up.
        response = log_odds - design @ coefficients + (labels - fitted) / variance
        coefficients += _least_squares(design, response, np.sqrt(weights * variance))
        log_odds = design @ coefficients
        odds = np.exp(np.clip(log_odds, -_EXTREME, _EXTREME))
        odds[log_odds > _EXTREME], odds[log_odds < -_EXTREME] = 1 / _EPSILON, _EPSILON
        fitted = odds / (1 + odds)
        deviance, previous = _deviance(fitted, labels, weights), deviance
        if abs(deviance - previous) < _TOLERANCE * (deviance + 0.1):
            break
    return coefficients


def _deviance(fitted: Floats, labels: Labels, weights: Floats) -> float:
    return -2 * float(weights @ np.log(np.where(labels, fitted, 1 - fitted)))


def _least_squares(design: Floats, response: Floats, scale: Floats) -> Floats:
    design, response = design * scale[:, None], response * scale
    solution = solve_positive(design.T @ design, response @ design)
    if solution is None:
        return np.asarray(np.linalg.lstsq(design, response)[0], dtype=np.float64)
    return solution


def _first_independent(values: Floats) -> Indices:
    """Take genes in order, skipping any that the intercept and earlier genes explain."""
    samples, genes = values.shape
    basis = np.empty((min(samples, genes + 1), samples))
    basis[0] = samples**-0.5
    kept: list[int] = []
    for gene in range(genes):
        known = basis[: len(kept) + 1]
        if len(known) == samples:
            break
        column = values[:, gene]
        rest = column - (known @ column) @ known
        rest -= (known @ rest) @ known  # Gram-Schmidt needs a second pass to stay orthogonal
        size = rest @ rest
        if size > _DEPENDENT**2 * (column @ column):
            basis[len(known)] = rest / np.sqrt(size)
            kept.append(gene)
    return np.array(kept, dtype=np.int64)
