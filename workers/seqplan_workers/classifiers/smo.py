"""The SVM's dual problem, solved by sequential minimal optimisation.

Pairs are chosen by the second-order rule of Fan, Chen and Lin (2005), JMLR 6:1889, with LIBSVM's
stopping rule. A weight is a sample's dual variable with the sign of its class, and its residual
is ±1 minus the weighted sum of its kernel values.
"""

import numpy as np

from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.compiled import inlined, kernel

_TOLERANCE = 1e-3
_MOST_ROUNDS = 1000
_STEPS_A_SAMPLE = 100  # on the smaller problem, before all samples are looked at again
_RESIDUAL, _WEIGHT, _LOW, _HIGH, _DIAGONAL = range(5)  # the rows of the solver's state
_FLAT = 1e-12  # stands in for the curvature between two equal samples
_INDEX = 2**20 - 1
_NOBODY = -(2**63)


@inlined
def _ranked(value: float, index: int) -> int:
    """Pack a value and its index into an integer that sorts as the value does, to 32 bits.

    The largest of such integers can be found with vector instructions; an argmax cannot.
    """
    bits = int(np.float64(value).view(np.int64))
    return ((bits ^ ((bits >> 63) & (2**63 - 1))) | _INDEX) - index


@inlined
def _index_of(ranked: int) -> int:
    return _INDEX - (ranked & _INDEX)


@inlined
def _extremes(residuals: Floats, weights: Floats, low: Floats, high: Floats) -> tuple[int, int]:
    """Rank the largest residual whose weight can rise, and the smallest whose weight can fall."""
    rising = falling = _NOBODY
    for sample in range(len(residuals)):
        ranked = _ranked(residuals[sample], sample)
        rising = max(rising, ranked if weights[sample] < high[sample] else _NOBODY)
        falling = max(falling, ranked ^ ~_INDEX if weights[sample] > low[sample] else _NOBODY)
    return rising, falling


@inlined
def _best_partner(
    first: int, row: Floats, diagonal: Floats, residuals: Floats, weights: Floats, low: Floats
) -> int:
    """Find the weight whose fall, as that of `first` rises, gains the most."""
    best = _NOBODY
    top, own = residuals[first], diagonal[first]
    for sample in range(len(residuals)):
        gap = top - residuals[sample]
        curvature = own + diagonal[sample] - 2 * row[sample]
        gain = gap * abs(gap) / (curvature if curvature > _FLAT else _FLAT)
        ranked = _ranked(gain, sample)
        best = max(best, ranked if weights[sample] > low[sample] else _NOBODY)
    return _index_of(best)


@kernel
def _improve(products: Floats, state: Floats, steps: int) -> tuple[float, float]:
    """Take up to `steps` steps. Return the last extremes of the residuals, infinite if none."""
    residuals, weights, low, high = state[_RESIDUAL], state[_WEIGHT], state[_LOW], state[_HIGH]
    diagonal = state[_DIAGONAL]
    while True:
        rising, falling = _extremes(residuals, weights, low, high)
        up = _index_of(rising)
        top = -np.inf if rising == _NOBODY else residuals[up]
        bottom = np.inf if falling == _NOBODY else residuals[_index_of(falling)]
        if top - bottom < _TOLERANCE or steps == 0:
            return top, bottom
        steps -= 1
        down = _best_partner(up, products[up], diagonal, residuals, weights, low)
        curvature = max(diagonal[up] + diagonal[down] - 2 * products[up, down], _FLAT)
        room_up, room_down = high[up] - weights[up], weights[down] - low[down]
        step = min((top - residuals[down]) / curvature, room_up, room_down)
        weights[up] = high[up] if step == room_up else weights[up] + step
        weights[down] = low[down] if step == room_down else weights[down] - step
        row_up, row_down = products[up], products[down]
        for sample in range(len(residuals)):
            residuals[sample] -= step * (row_up[sample] - row_down[sample])


def _improve_unsettled(products: Floats, state: Floats, top: float, bottom: float) -> None:
    """Work on a smaller problem, without the samples that rest firmly on a bound."""
    residuals, weights = state[_RESIDUAL], state[_WEIGHT]
    can_rise = (weights < state[_HIGH]) & (residuals >= bottom)
    (active,) = (can_rise | ((weights > state[_LOW]) & (residuals <= top))).nonzero()
    if len(active) > 0.7 * len(weights):
        return
    part = state.take(active, axis=1)
    _improve(products[np.ix_(active, active)], part, _STEPS_A_SAMPLE * len(active))
    change = np.zeros(len(weights))
    change[active] = part[_WEIGHT] - weights[active]
    weights[active] = part[_WEIGHT]
    residuals -= products @ change


@kernel
def _start(products: Floats, labels: Labels, costs: Floats) -> Floats:
    state = np.zeros((5, len(labels)))
    for sample in range(len(labels)):
        sign = 1.0 if labels[sample] else -1.0
        state[_RESIDUAL, sample], state[_DIAGONAL, sample] = sign, products[sample, sample]
        state[_HIGH if labels[sample] else _LOW, sample] = sign * costs[sample]
    return state


@kernel
def _intercept(state: Floats, top: float, bottom: float) -> float:
    """The mean residual of the samples on the margin, or else the middle of its allowed range."""
    total, count = 0.0, 0
    for sample in range(state.shape[1]):
        if state[_LOW, sample] < state[_WEIGHT, sample] < state[_HIGH, sample]:
            total += state[_RESIDUAL, sample]
            count += 1
    return total / count if count else (top + bottom) / 2


def solve_dual(products: Floats, labels: Labels, costs: Floats) -> tuple[Floats, float, bool]:
    """Return the weights, the intercept, and whether they converged, for a kernel matrix.

    A sample of cost 0 takes no part, so that inner folds share one matrix. Both classes must.
    """
    state = _start(products, labels, costs)
    for _ in range(_MOST_ROUNDS):
        top, bottom = _improve(products, state, 500 + len(labels))
        if top - bottom < _TOLERANCE:
            break
        _improve_unsettled(products, state, top, bottom)
    return state[_WEIGHT], _intercept(state, top, bottom), top - bottom < _TOLERANCE
