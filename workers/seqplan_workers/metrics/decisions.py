"""Metrics of the predicted classes. They divide whole numbers once, so that equal values tie."""

import math

import numpy as np

from seqplan_workers.arrays import Array, Floats
from seqplan_workers.metrics.predictions import Predictions


def by_class(confusion: Array) -> dict[str, Floats]:
    """Score each class against the rest, from any number of true × called tables of counts."""
    with np.errstate(invalid="ignore"):
        return {name: part / whole for name, (part, whole) in _against_the_rest(confusion).items()}


def error(predictions: Predictions) -> float:
    return _share(len(predictions.truth) - _right(predictions), len(predictions.truth))


def accuracy(predictions: Predictions) -> float:
    return _share(_right(predictions), len(predictions.truth))


def balanced_error(predictions: Predictions) -> float:
    rows = enumerate(predictions.confusion.tolist())
    return _mean([(sum(row) - row[label], sum(row)) for label, row in rows])


def worst_sensitivity(predictions: Predictions) -> float:
    rows = enumerate(predictions.confusion.tolist())
    return float(np.min([_share(row[label], sum(row)) for label, row in rows]))


def sensitivity(predictions: Predictions) -> float:
    return _mean(_shares(predictions, "sensitivity"))


def specificity(predictions: Predictions) -> float:
    return _mean(_shares(predictions, "specificity"))


def ppv(predictions: Predictions) -> float:
    return _mean([share for share in _shares(predictions, "ppv") if share[1]])


def npv(predictions: Predictions) -> float:
    cleared, called = _shares(predictions, "specificity"), _shares(predictions, "ppv")
    total = len(predictions.truth)
    pairs = zip(cleared, called, strict=True)
    return _mean([(right, total - calls) for (right, _), (_, calls) in pairs if calls < total])


def _against_the_rest(confusion: Array) -> dict[str, tuple[Array, Array]]:
    """Each share's part and whole, by class."""
    right, sizes, calls = confusion.diagonal(0, -2, -1), confusion.sum(-1), confusion.sum(-2)
    others = sizes.sum(-1, keepdims=True) - sizes
    return {
        "sensitivity": (right, sizes),
        "specificity": (others - calls + right, others),
        "ppv": (right, calls),
    }


def _shares(predictions: Predictions, name: str) -> list[tuple[int, int]]:
    parts, wholes = _against_the_rest(predictions.confusion)[name]
    return [(parts.item(label), wholes.item(label)) for label in predictions.positive_classes]


def _right(predictions: Predictions) -> int:
    return sum(predictions.confusion.diagonal().tolist())


def _mean(shares: list[tuple[int, int]]) -> float:
    total, common = 0, 1
    for part, whole in shares:
        total, common = total * whole + part * common, common * whole
    return _share(total, common * len(shares))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan
