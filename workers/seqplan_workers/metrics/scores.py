"""Metrics of the predicted probabilities. None of them flips a classifier worse than chance."""

import math

import numpy as np

from seqplan_workers.arrays import Indices
from seqplan_workers.compiled import kernel
from seqplan_workers.metrics.predictions import Predictions

PARTIAL_GINI_CUTOFF = 0.4
_BIN_EDGES = np.linspace(0, 1, 11)[1:-1]


def auc(predictions: Predictions) -> float:
    return sum(_area(roc.negatives, roc.positives) for roc in predictions.rocs) / len(
        predictions.rocs
    )


def partial_gini(predictions: Predictions) -> float:
    low = predictions.roc.up_to(PARTIAL_GINI_CUTOFF)
    return 2 * _area(low.negatives, low.positives) - 1


def ks(predictions: Predictions) -> float:
    return _widest_gap(predictions.roc.negatives, predictions.roc.positives)


def brier(predictions: Predictions) -> float:
    squares = sum(
        float(np.square(predictions.probability_of(label) - (predictions.truth == label)).sum())
        for label in predictions.positive_classes
    )
    return squares / len(predictions.truth) if len(predictions.truth) else math.nan


def sensitivity_at(specificity: float, predictions: Predictions) -> float:
    """At the lowest threshold that has at least this specificity on the test samples."""
    found = 0.0
    for _, negatives, positives in predictions.rocs:
        if not (negatives[-1] and positives[-1]):
            return math.nan
        point = negatives.searchsorted(round(specificity * negatives[-1], 9))
        found += (positives[-1] - positives[point]) / positives[-1]
    return float(found / len(predictions.rocs))


def calibration_error(predictions: Predictions) -> float:
    """In ten bins of probability, the gap between the expected and the observed, by bin size."""
    gaps = 0.0
    for label in predictions.positive_classes:
        given = predictions.probability_of(label)
        excess = np.bincount(_BIN_EDGES.searchsorted(given), given - (predictions.truth == label))
        gaps += float(np.abs(excess).sum())
    cells = len(predictions.truth) * len(predictions.positive_classes)
    return gaps / cells if cells else math.nan


@kernel
def _area(negatives: Indices, positives: Indices) -> float:
    """The share of pairs in which the positive scores higher, with ties counting one half."""
    twice_won = 0
    for point in range(1, len(negatives)):
        tied_positives = positives[point] - positives[point - 1]
        twice_won += tied_positives * (negatives[point] + negatives[point - 1])
    pairs = negatives[-1] * positives[-1]
    return twice_won / (2 * pairs) if pairs else math.nan


@kernel
def _widest_gap(negatives: Indices, positives: Indices) -> float:
    """The largest distance between the two classes' distribution functions."""
    widest = 0
    for point in range(len(negatives)):
        gap = negatives[point] * positives[-1] - positives[point] * negatives[-1]
        widest = max(widest, abs(gap))
    pairs = negatives[-1] * positives[-1]
    return widest / pairs if pairs else math.nan
