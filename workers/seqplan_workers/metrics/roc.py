"""The ROC curve, held as whole numbers so that the metrics built on it are exact."""

from typing import NamedTuple

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Mask
from seqplan_workers.compiled import kernel


class Roc(NamedTuple):
    """The samples of each class that score at most each threshold.

    The first threshold is below every score, and the rest are the distinct scores, ascending.
    A score that is not a number leaves only the first, which makes every metric undefined.
    """

    thresholds: Floats
    negatives: Indices
    positives: Indices

    def up_to(self, score: float) -> "Roc":
        """Return the curve of the samples that score at most `score`."""
        end = self.thresholds.searchsorted(score, side="right")
        return Roc(self.thresholds[:end], self.negatives[:end], self.positives[:end])


def roc_of(truth: Mask, scores: Floats) -> Roc:
    """Sort each class's scores and merge them, which is far quicker than an argsort."""
    scores = np.asarray(scores, dtype=np.float64)
    negatives, positives = scores.compress(~truth), scores.compress(truth)
    negatives.sort()
    positives.sort()
    thresholds = np.empty(len(scores) + 1)
    counts = np.empty((2, len(scores) + 1), dtype=np.int64)
    end = _merge(negatives, positives, thresholds, counts)
    return Roc(thresholds[:end], counts[0, :end], counts[1, :end])


@kernel
def _merge(negatives: Floats, positives: Floats, thresholds: Floats, counts: Indices) -> int:
    thresholds[0], counts[0, 0], counts[1, 0] = -np.inf, 0, 0
    negative = positive = point = 0
    for step in range(len(negatives) + len(positives)):
        if positive == len(positives) or (
            negative < len(negatives) and negatives[negative] <= positives[positive]
        ):
            score = negatives[negative]
            negative += 1
        else:
            score = positives[positive]
            positive += 1
        if np.isnan(score):
            return 1
        if step == 0 or score != thresholds[point]:
            point += 1
        thresholds[point], counts[0, point], counts[1, point] = score, negative, positive
    return point + 1
