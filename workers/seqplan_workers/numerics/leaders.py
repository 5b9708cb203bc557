"""The class that has the highest score."""

import numpy as np

from seqplan_workers.arrays import Array, Floats, Labels
from seqplan_workers.compiled import kernel


def leaders(scores: Array) -> Labels:
    """Return the best column of each row, the first on a tie. NumPy is slow on rows this short."""
    return _leaders(np.ascontiguousarray(scores, dtype=np.float64))


@kernel
def _leaders(scores: Floats) -> Labels:
    found = np.empty(len(scores), np.int8)
    for row in range(len(scores)):
        leader, best = 0, scores[row, 0]
        for column in range(1, scores.shape[1]):
            leader = column if scores[row, column] > best else leader
            best = max(best, scores[row, column])
        found[row] = leader
    return found
