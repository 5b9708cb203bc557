"""Metrics of the predicted classes."""

import math

import numpy as np

from seqplan_workers.metrics.predictions import Predictions


def _share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan


def error(predictions: Predictions) -> float:
    # Often the only metric, and one comparison costs a third of the whole confusion table.
    wrong = int(np.count_nonzero(predictions.truth != predictions.classes))
    return _share(wrong, len(predictions.truth))


def accuracy(predictions: Predictions) -> float:
    right = int(np.count_nonzero(predictions.truth == predictions.classes))
    return _share(right, len(predictions.truth))


def sensitivity(predictions: Predictions) -> float:
    table = predictions.confusion
    return _share(table.true_positives, table.positives)


def specificity(predictions: Predictions) -> float:
    table = predictions.confusion
    return _share(table.negatives - table.false_positives, table.negatives)


def balanced_error(predictions: Predictions) -> float:
    # One division of whole numbers, so that equal errors tie exactly when pipelines are ranked.
    found, false_alarms, positives, negatives = predictions.confusion
    missed = positives - found
    return _share(missed * negatives + false_alarms * positives, 2 * positives * negatives)


def ppv(predictions: Predictions) -> float:
    table = predictions.confusion
    return _share(table.true_positives, table.true_positives + table.false_positives)
