"""Logistic regression with the elastic net's penalty, along a path of penalties.

It minimises Σ weight · loss + penalty · (share · |slopes|₁ + (1 - share) · |slopes|² / 2), with
weights that sum to 1: Friedman, Hastie and Tibshirani (2010), J Stat Softw 33:1. `columns` is
genes × samples. Slopes and intercepts have a row for each of `log_loss.score_rows`.
"""

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Labels, indicators
from seqplan_workers.classifiers.log_loss import loss_and_derivatives, score_rows
from seqplan_workers.compiled import inlined, kernel

_TOLERANCE = 1e-9  # of the largest curvature × step² in a sweep
_ROUGH = 1e-3  # of the first sweep's: where several scores share samples, that is close enough
_LEAST_VARIANCE = 1e-5
_MOST_STEPS = 100
_MOST_SWEEPS = 10_000


def without_genes(labels: Labels, weights: Floats) -> tuple[Floats, Floats]:
    """Return the intercepts and the weighted errors of the fit that has no slopes."""
    shares = np.bincount(labels, weights)
    errors = weights * (indicators(labels, len(shares)) - shares).T
    rows = score_rows(len(shares))
    return np.log(shares / shares[0])[-rows:], errors[-rows:]


def fit_path(
    columns: Floats, labels: Labels, weights: Floats, share: float, penalties: Floats
) -> tuple[Floats, Floats]:
    """Return the slopes and the intercepts at each penalty. Penalties must fall."""
    intercept, errors = without_genes(labels, weights)
    current, pulls = np.zeros((len(errors), len(columns))), np.abs(errors @ columns.T)
    slopes = np.zeros((len(penalties), *current.shape))
    intercepts = np.empty((len(penalties), len(current)))
    previous = penalties[0]
    for step, penalty in enumerate(penalties):
        l1, l2 = share * penalty, (1 - share) * penalty
        # The strong rule guesses who can enter: Tibshirani and others (2012), JRSS B 74:245.
        working = (current != 0) | (pulls >= 2 * l1 - share * previous)
        while True:
            places = np.flatnonzero(working)
            errors = _solve(columns, places, labels, weights, l1, l2, current, intercept)
            pulls = np.abs(errors @ columns.T)
            missed = (pulls > l1) & ~working
            if not missed.any():
                break
            working |= missed
        slopes[step], intercepts[step], previous = current, intercept, penalty
    return slopes, intercepts


@kernel
def _solve(
    columns: Floats,
    places: Indices,
    labels: Labels,
    weights: Floats,
    l1: float,
    l2: float,
    slopes: Floats,
    intercepts: Floats,
) -> Floats:
    """Move the intercepts, and the slopes at these flat places, to their best. Return the errors.

    Each gets a row of the design, the intercepts last. `owners` says which score a row adds to.
    """
    count, genes = len(places) + len(intercepts), len(columns)
    design, fitted, owners = (
        np.ones((count, len(labels))),
        np.empty(count),
        np.empty(count, np.int64),
    )
    for row, place in enumerate(places):
        owners[row], gene = divmod(place, genes)
        fitted[row] = slopes[owners[row], gene]
        for sample in range(len(labels)):
            design[row, sample] = columns[gene, sample]
    for owner in range(len(intercepts)):
        owners[len(places) + owner], fitted[len(places) + owner] = owner, intercepts[owner]
    loss, errors, variances, ties = _evaluate(design, owners, labels, weights, l1, l2, fitted)
    for _ in range(_MOST_STEPS):
        trial, before = fitted.copy(), loss
        _descend(design, owners, errors, variances, ties, l1, l2, trial)
        for _ in range(40):
            loss, errors, variances, ties = _evaluate(
                design, owners, labels, weights, l1, l2, trial
            )
            if loss < before + _TOLERANCE:
                break
            for row in range(count):
                trial[row] = (trial[row] + fitted[row]) / 2
        fitted = trial
        if before - loss < 100 * _TOLERANCE:
            break
    for row, place in enumerate(places):
        slopes[owners[row], place % genes] = fitted[row]
    for owner in range(len(intercepts)):
        intercepts[owner] = fitted[len(places) + owner]
    return errors


@kernel
def _evaluate(
    design: Floats,
    owners: Indices,
    labels: Labels,
    weights: Floats,
    l1: float,
    l2: float,
    fitted: Floats,
) -> tuple[float, Floats, Floats, Floats]:
    """Return `loss_and_derivatives`, with the penalty added and a floor under the variances."""
    scores = np.zeros((owners[-1] + 1, len(labels)))
    for row in range(len(design)):
        if fitted[row] != 0:
            _add(scores, owners[row], fitted[row], design, row)
    loss, errors, variances, ties = loss_and_derivatives(scores, labels, weights)
    for owner in range(len(scores)):
        for sample in range(len(labels)):
            tied = ties[owner, sample] ** 2 if len(ties) else 0.0
            least = tied + weights[sample] * _LEAST_VARIANCE
            variances[owner, sample] = max(variances[owner, sample], least)
    for slope in fitted[: -len(scores)]:
        loss += l1 * abs(slope) + l2 * slope * slope / 2
    return loss, errors, variances, ties


@inlined
def _add(to: Floats, target: int, factor: float, table: Floats, row: int) -> None:
    for sample in range(to.shape[1]):
        to[np.uint64(target), sample] += factor * table[np.uint64(row), sample]


@inlined
def _scaled(design: Floats, owners: Indices, factors: Floats) -> Floats:
    """Multiply each row by its owner's factors, if there are any."""
    scaled = np.empty((len(design) if len(factors) else 0, design.shape[1]))
    for row in range(len(scaled)):
        owner = np.uint64(owners[row])
        for sample in range(design.shape[1]):
            scaled[row, sample] = design[row, sample] * factors[owner, sample]
    return scaled


@inlined
def _descend(
    design: Floats,
    owners: Indices,
    errors: Floats,
    variances: Floats,
    ties: Floats,
    l1: float,
    l2: float,
    fitted: Floats,
) -> None:
    """Minimise the loss's quadratic approximation, one coefficient at a time.

    Sweeps leave out slopes of 0 until the others settle. The intercepts bear no penalty. What a
    step does to the other scores' errors is kept once for all of them, in `shared`.
    """
    slopes, shared = len(design) - len(errors), np.zeros((1, design.shape[1]))
    weighted, tied = _scaled(design, owners, variances), _scaled(design, owners, ties)
    curvatures = np.empty(len(design))
    for row in range(len(design)):
        curvatures[row] = np.dot(weighted[row], design[row])
        curvatures[row] -= np.dot(tied[row], tied[row]) if len(tied) else 0.0
    all_rows, enough = True, _TOLERANCE
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for row in range(len(design)):
            if curvatures[row] > 0 and (all_rows or fitted[row] != 0):
                pull = np.dot(design[row], errors[owners[row]]) + curvatures[row] * fitted[row]
                pull += np.dot(tied[row], shared[0]) if len(tied) else 0.0
                size = max(abs(pull) - l1 * (row < slopes), 0.0) / (
                    curvatures[row] + l2 * (row < slopes)
                )
                change = (size if pull > 0 else -size) - fitted[row]
                if change != 0:
                    fitted[row] += change
                    _add(errors, owners[row], -change, weighted, row)
                    if len(tied):
                        _add(shared, 0, change, tied, row)
                    largest = max(largest, curvatures[row] * change * change)
        if len(tied):  # such steps converge slowly, and the next Newton step redoes them anyway
            enough = max(enough, _ROUGH * largest)
        if largest < enough and all_rows:
            break
        all_rows = largest < enough
