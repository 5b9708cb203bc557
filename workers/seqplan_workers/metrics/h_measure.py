"""Hand's H-measure, with the cost prior of Hand and Anagnostopoulos (2014).

A false positive costs c and a false negative 1 − c, with c ~ Beta(2, b) and b = 1 + π0/π1.
H = 1 − E[least loss over thresholds] / E[least loss of always giving one answer].
"""

import math

import numpy as np

from seqplan_workers.arrays import Indices
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.metrics.predictions import Predictions


def h_measure(predictions: Predictions) -> float:
    _, negatives, positives = predictions.roc
    if negatives[-1] == 0 or positives[-1] == 0:
        return math.nan
    return _h(negatives, positives, np.empty_like(negatives))


@kernel
def _h(negatives: Indices, positives: Indices, hull: Indices) -> float:
    b = 1 + negatives[-1] / positives[-1]
    loss = 0.0
    for edge in range(1, _find_hull(negatives, positives, hull)):
        start, end = hull[edge - 1], hull[edge]
        loss += _group_loss(negatives[end] - negatives[start], positives[end] - positives[start], b)
    return max(0.0, 1 - loss / _group_loss(negatives[-1], positives[-1], b))


@inlined
def _find_hull(negatives: Indices, positives: Indices, hull: Indices) -> int:
    """Put the points of the ROC curve's convex hull in `hull`, and return their number."""
    size = 0
    for point in range(len(negatives)):
        while size >= 2:
            first, last = hull[size - 2], hull[size - 1]
            turn = (negatives[last] - negatives[first]) * (positives[point] - positives[last])
            if turn > (positives[last] - positives[first]) * (negatives[point] - negatives[last]):
                break
            size -= 1
        hull[size] = point
        size += 1
    return size


@inlined
def _group_loss(negatives: int, positives: int, b: float) -> float:
    """E[min(c × negatives, (1 − c) × positives)]: the loss of samples that share one answer.

    The samples on an edge of the hull are such a group. With v the share of negatives, the
    Beta(2, b) integrals reduce to size × (2v − (b + 2) v^(b+1) + b v^(b+2)) / (b + 2).
    """
    size = negatives + positives
    v = negatives / size
    return size * (2 * v * (1 - v**b) - b * v ** (b + 1) * (1 - v)) / (b + 2)
