"""Logistic regression with the elastic net's penalty, along a path of penalties.

It minimises Σ weight · loss + penalty · (share · |slopes|₁ + (1 - share) · |slopes|² / 2), with
weights that sum to 1: Friedman, Hastie and Tibshirani (2010), J Stat Softw 33:1. `columns` is
genes × samples. Slopes and intercepts have a row for each of `log_loss.score_rows`.
"""

import math
from typing import Any

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices, Labels, indicators
from seqplan_workers.classifiers.log_loss import loss_and_derivatives, score_rows
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.flags import find_flagged, new_flags
from seqplan_workers.numerics.machine import fma
from seqplan_workers.numerics.sums import add_in_any_order, multiply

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
    slopes = np.empty((len(penalties), len(errors), len(columns)))
    intercepts = np.empty((len(penalties), len(errors)))
    start = intercept, np.ascontiguousarray(errors)
    _follow(slopes, intercepts, columns, labels, weights, share, np.array(penalties), *start)
    return slopes, intercepts


@kernel
def _follow(
    slopes: Floats,
    intercepts: Floats,
    columns: Floats,
    labels: Labels,
    weights: Floats,
    share: float,
    penalties: Floats,
    intercept: Floats,
    errors: Floats,
) -> None:
    """Fill in the slopes and intercepts, starting each penalty's search where the last ended."""
    size = len(errors) * len(columns)  # score × gene, laid out flat
    current, pulls, previous = np.zeros(size), _pulls(columns, errors), penalties[0]
    working, places = new_flags(size), np.empty(size, np.int64)
    for step, penalty in enumerate(penalties):
        l1, l2 = share * penalty, (1 - share) * penalty
        # The strong rule guesses who can enter: Tibshirani and others (2012), JRSS B 74:245.
        for place in range(size):
            working[place] = (current[place] != 0) | (pulls[place] >= 2 * l1 - share * previous)
        missed = True
        while missed:
            chosen = places[: find_flagged(working, size, places)]
            errors = _solve(columns, chosen, labels, weights, l1, l2, current, intercept)
            pulls, missed = _pulls(columns, errors), False
            for place in range(size):
                if pulls[place] > l1 and not working[place]:
                    working[place] = missed = True
        for owner in range(len(errors)):
            intercepts[step, owner], previous = intercept[owner], penalty
            for gene in range(len(columns)):
                slopes[step, owner, gene] = current[owner * len(columns) + gene]


@kernel
def _pulls(columns: Floats, errors: Floats) -> Floats:
    """How steeply the loss falls along each slope."""
    pulls = multiply(errors, columns.T, np.empty((len(errors), len(columns)))).ravel()
    for place in range(len(pulls)):
        pulls[place] = abs(pulls[place])
    return pulls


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
    """Move the intercepts, and the slopes at these places, to their best. Return the errors.

    Each gets a row of the design, the intercepts last. `owners` says which score a row adds to.
    """
    count, genes = len(places) + len(intercepts), len(columns)
    design = np.empty((count, len(labels)))
    fitted, owners = np.empty(count), np.empty(count, np.uint64)
    for row, place in enumerate(places):
        owners[row], gene = divmod(place, genes)
        fitted[row] = slopes[place]
        for sample in range(len(labels)):
            design[row, sample] = columns[gene, sample]
    for owner in range(len(intercepts)):
        owners[len(places) + owner], fitted[len(places) + owner] = owner, intercepts[owner]
        design[len(places) + owner] = 1.0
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
        slopes[place] = fitted[row]
    for owner in range(len(intercepts)):
        intercepts[owner] = fitted[len(places) + owner]
    return errors


@kernel
def _evaluate(
    design: Floats,
    owners: Array,
    labels: Labels,
    weights: Floats,
    l1: float,
    l2: float,
    fitted: Floats,
) -> tuple[float, Floats, Floats, Floats]:
    """Return `loss_and_derivatives`, with the penalty added and a floor under the variances."""
    scores = np.zeros((np.int64(owners[-1]) + 1, len(labels)))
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
def _pull(design: Floats, row: int, errors: Floats) -> float:
    total = 0.0
    for sample in range(design.shape[1]):
        total = add_in_any_order(total, design[row, sample] * errors[0, sample])
    return total


@inlined
def _curvature(design: Floats, row: int, variances: Floats, owner: int) -> float:
    total = 0.0
    for sample in range(design.shape[1]):
        total = add_in_any_order(total, design[row, sample] ** 2 * variances[owner, sample])
    return total


@inlined
def _step_then_pull(
    design: Floats, last: int, change: float, row: int, errors: Floats, variances: Floats
) -> float:
    """Bring the errors of a lone score up to the last row's step, and return this row's pull.

    Both are done in one pass over the samples, which is nearly all of a path's work.
    """
    pull = 0.0
    for sample in range(design.shape[1]):
        error = fma(-change * variances[0, sample], design[last, sample], errors[0, sample])
        errors[0, sample], pull = error, add_in_any_order(pull, design[row, sample] * error)
    return pull


@inlined
def _step_then_pull_of_many(
    design: Floats, last: int, change: float, row: int, owners: Array, state: Any
) -> float:
    """The same for several scores. What a step does to the other scores' errors is kept once for
    all of them, in `shared`."""
    errors, variances, ties, shared = state
    moved, owner, pull = owners[last], owners[row], 0.0
    for sample in range(design.shape[1] if change else 0):
        step = change * design[last, sample]
        errors[moved, sample] -= step * variances[moved, sample]
        shared[sample] += step * ties[moved, sample]
    for sample in range(design.shape[1]):
        error = fma(ties[owner, sample], shared[sample], errors[owner, sample])
        pull = add_in_any_order(pull, design[row, sample] * error)
    return pull


@inlined
def _descend(
    design: Floats,
    owners: Array,
    errors: Floats,
    variances: Floats,
    ties: Floats,
    l1: float,
    l2: float,
    fitted: Floats,
) -> None:
    """Minimise the loss's quadratic approximation, one coefficient at a time.

    Sweeps leave out slopes of 0 until the others settle. The intercepts bear no penalty.
    """
    slopes, state = len(design) - len(errors), (errors, variances, ties, np.zeros(design.shape[1]))
    own = variances.copy()
    for owner in range(len(ties)):
        for sample in range(design.shape[1]):
            own[owner, sample] -= ties[owner, sample] ** 2
    curvatures, inverses = np.empty(len(design)), np.empty(len(design))
    for row in range(len(design)):
        curvatures[row] = _curvature(design, row, own, owners[row])
        inverses[row] = 1 / (curvatures[row] + l2 * (row < slopes))
    all_rows, enough, last, change = True, _TOLERANCE, 0, 0.0
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for row in range(len(design)):
            if curvatures[row] > 0 and (all_rows or fitted[row] != 0):
                if len(ties):
                    pull = _step_then_pull_of_many(design, last, change, row, owners, state)
                elif change:
                    pull = _step_then_pull(design, last, change, row, errors, variances)
                else:
                    pull = _pull(design, row, errors)
                pull += curvatures[row] * fitted[row]
                size = max(abs(pull) - l1 * (row < slopes), 0.0) * inverses[row]
                last, change = row, math.copysign(size, pull) - fitted[row]
                fitted[row] += change
                largest = max(largest, curvatures[row] * change * change)
        if len(ties):  # such steps converge slowly, and the next Newton step redoes them anyway
            enough = max(enough, _ROUGH * largest)
        if largest < enough and all_rows:
            break
        all_rows = largest < enough
