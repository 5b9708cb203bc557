"""The ROC curve and the calibration of one pipeline, from all splits' held-out predictions."""

from typing import NamedTuple

import numpy as np

from seqplan_service.tables.predictions import HeldOut
from seqplan_workers.arrays import Floats
from seqplan_workers.metrics.roc import roc_of
from seqplan_workers.models.resample.uncertainty import wilson_interval

_ROC_STEPS = 400  # along the curve: finer than a figure shows
_BINS = 5


class RocPoints(NamedTuple):
    """Shares of each class that are called class 1, as the threshold falls."""

    false_alarms: Floats
    found: Floats


class Calibration(NamedTuple):
    """By bin of probability, for the bins that are not empty."""

    predicted: Floats
    observed: Floats  # the share of class 1
    low: Floats  # its 95% interval, for as many samples as ever fell in the bin
    high: Floats


def roc_points(held: HeldOut, pipeline: int) -> RocPoints:
    samples, scores = held.pooled(pipeline)
    _, negatives, positives = roc_of(held.labels[samples] == 1, scores)
    x, y = (1 - counts[::-1] / counts[-1] for counts in (negatives, positives))
    steps = np.floor((x + y) * _ROC_STEPS / 2)
    # Both ends of every step, so that a long straight stretch stays where it is.
    kept = (np.diff(steps, prepend=-1) > 0) | (np.diff(steps, append=np.inf) > 0)
    return RocPoints(x[kept], y[kept])


def calibration(held: HeldOut, pipeline: int, balanced: bool) -> Calibration:
    """With `balanced` both classes weigh the same, as they did when the pipeline was fitted."""
    samples, scores = held.pooled(pipeline)
    truth = held.labels[samples]
    weights = 1 / np.bincount(truth)[truth.astype(int)] if balanced else np.ones(len(truth))
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(int)
    rows = []
    for inside in (bins == number for number in np.unique(bins)):
        predicted, observed = np.average([scores[inside], truth[inside]], 1, weights[inside])
        ends = wilson_interval(observed, len(np.unique(samples[inside])))
        rows.append((predicted, observed, *ends))
    return Calibration(*np.transpose(rows))
