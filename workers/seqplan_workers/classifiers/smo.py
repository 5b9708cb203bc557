"""The SVM's dual problem, solved by sequential minimal optimisation.

Pairs are chosen by the second-order rule of Fan, Chen and Lin (2005), JMLR 6:1889, with LIBSVM's
stopping rule. A weight is a sample's dual variable with the sign of its class, and its residual
is ±1 minus the weighted sum of its kernel values.
"""

import numpy as np

from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.compiled import inlined, kernel

_TOLERANCE = 1e-3
_MOST_STEPS = 5_000_000
_FLAT = 1e-12  # stands in for the curvature between two equal samples
_INDEX = 2**20 - 1
_NOBODY = -(2**63)


@inlined
def _ranked(value: float, index: int) -> int:
    """Pack a value and its index into an integer that sorts as the value does, to 32 bits.

    The largest of such integers can be found with vector instructions; an argmax cannot.
    """
    bits = np.float64(value).view(np.int64)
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


@inlined
def _intercept(residuals: Floats, weights: Floats, low: Floats, high: Floats, ends: float) -> float:
    """The mean residual of the samples on the margin, or else the middle of its allowed range."""
    total, count = 0.0, 0
    for sample in range(len(residuals)):
        if low[sample] < weights[sample] < high[sample]:
            total += residuals[sample]
            count += 1
    return total / count if count else ends / 2


@kernel
def solve_dual(products: Floats, labels: Labels, costs: Floats) -> tuple[Floats, float, bool]:
    """Return the weights, the intercept, and whether they converged, for a kernel matrix.

    A sample of cost 0 takes no part, so that inner folds share one matrix.
    """
    samples = len(labels)
    weights, low, high = np.zeros(samples), np.zeros(samples), np.zeros(samples)
    residuals, diagonal = np.empty(samples), np.empty(samples)
    for sample in range(samples):
        diagonal[sample] = products[sample, sample]
        if labels[sample]:
            residuals[sample], high[sample] = 1.0, costs[sample]
        else:
            residuals[sample], low[sample] = -1.0, -costs[sample]
    converged, ends = False, 0.0
    for _ in range(_MOST_STEPS):
        rising, falling = _extremes(residuals, weights, low, high)
        if rising == _NOBODY or falling == _NOBODY:  # only one class takes part
            return weights, -1.0 if rising == _NOBODY else 1.0, True
        up = _index_of(rising)
        top, bottom = residuals[up], residuals[_index_of(falling)]
        converged, ends = top - bottom < _TOLERANCE, top + bottom
        if converged:
            break
        down = _best_partner(up, products[up], diagonal, residuals, weights, low)
        curvature = max(diagonal[up] + diagonal[down] - 2 * products[up, down], _FLAT)
        room_up, room_down = high[up] - weights[up], weights[down] - low[down]
        step = min((top - residuals[down]) / curvature, room_up, room_down)
        weights[up] = high[up] if step == room_up else weights[up] + step
        weights[down] = low[down] if step == room_down else weights[down] - step
        row_up, row_down = products[up], products[down]
        for sample in range(samples):
            residuals[sample] -= step * (row_up[sample] - row_down[sample])
    return weights, _intercept(residuals, weights, low, high, ends), converged
