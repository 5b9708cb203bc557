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
    """Shares of the rest, and of one class, that are called that class as its threshold falls."""

    false_alarms: Floats
    found: Floats


class Calibration(NamedTuple):
    """By bin of probability, for the bins that are not empty."""

    predicted: Floats
    observed: Floats  # the share that is of the class
    low: Floats  # its 95% interval, for as many samples as ever fell in the bin
    high: Floats


def telling_classes(held: HeldOut) -> range:
    """Of two classes, the first is only the mirror image of the positive one."""
    classes = len(held.facts.classes)
    return range(classes == 2, classes)


def roc_points(held: HeldOut, pipeline: int, label: int) -> RocPoints:
    samples, scores = held.pooled(pipeline)
    _, negatives, positives = roc_of(held.labels[samples] == label, scores[:, label])
    x, y = (1 - counts[::-1] / counts[-1] for counts in (negatives, positives))
    steps = np.floor((x + y) * _ROC_STEPS / 2)
    # Both ends of every step, so that a long straight stretch stays where it is.
    kept = (np.diff(steps, prepend=-1) > 0) | (np.diff(steps, append=np.inf) > 0)
    return RocPoints(x[kept], y[kept])


def calibration(held: HeldOut, pipeline: int, balanced: bool) -> Calibration:
    """Pool every class's probabilities. With `balanced` the classes weigh alike, as in fitting."""
    samples, answers = held.pooled(pipeline)
    labels, classes = held.labels[samples], telling_classes(held)
    weights = 1 / np.bincount(labels)[labels] if balanced else np.ones(len(labels))
    scores, truth = answers[:, classes].ravel(), (labels[:, None] == classes).ravel()
    samples, weights = samples.repeat(len(classes)), weights.repeat(len(classes))
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(int)
    rows = []
    for inside in (bins == number for number in np.unique(bins)):
        predicted, observed = np.average([scores[inside], truth[inside]], 1, weights[inside])
        ends = wilson_interval(observed, len(np.unique(samples[inside])))
        rows.append((predicted, observed, *ends))
    return Calibration(*np.transpose(rows))
