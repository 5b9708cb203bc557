"""The ROC curve and the calibration of any probabilities of one class."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from seqplan_workers.arrays import Floats, Indices, Labels, Mask
from seqplan_workers.metrics.roc import roc_of
from seqplan_workers.models.resample.uncertainty import wilson_interval
from seqplan_workers.trained.scoring import log_odds_here

_ROC_STEPS = 400  # along the curve: finer than a figure shows
_BINS = 5


class RocPoints(NamedTuple):
    """Shares of the rest, and of one class, that are called that class as its threshold falls."""

    false_alarms: Floats
    found: Floats


class CalibrationBins(NamedTuple):
    """By bin of probability, for the bins that are not empty."""

    predicted: Floats
    observed: Floats  # the share that is of the class
    low: Floats  # its 95% interval, for as many samples as ever fell in the bin
    high: Floats


def roc_curve(truth: Mask, scores: Floats) -> RocPoints:
    _, negatives, positives = roc_of(truth, scores)
    x, y = (1 - counts[::-1] / counts[-1] for counts in (negatives, positives))
    steps = np.floor((x + y) * _ROC_STEPS / 2)
    # Both ends of every step, so that a long straight stretch stays where it is.
    kept = (np.diff(steps, prepend=-1) > 0) | (np.diff(steps, append=np.inf) > 0)
    return RocPoints(x[kept], y[kept])


def binned(truth: Mask, scores: Floats, weights: Floats, samples: Indices) -> CalibrationBins:
    """`samples` says whose each score is."""
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(int)
    rows = []
    for inside in (bins == number for number in np.unique(bins)):
        predicted, observed = np.average([scores[inside], truth[inside]], 1, weights[inside])
        ends = wilson_interval(observed, len(np.unique(samples[inside])))
        rows.append((predicted, observed, *ends))
    return CalibrationBins(*np.transpose(rows))


def calibration_here(truth: Labels, probabilities: Floats, priors: list[float]) -> CalibrationBins:
    """Of two classes, once a model's `priors` give way to how common the classes are here."""
    here = expit(log_odds_here(truth, probabilities, priors))
    return binned(truth == 1, here, np.ones(len(truth)), np.arange(len(truth)))
