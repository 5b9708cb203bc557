"""Metrics of the predicted classes. They divide whole numbers once, so that equal values tie."""

import math
from typing import Any

import numpy as np

from seqplan_workers.arrays import Array, Floats
from seqplan_workers.metrics.predictions import Predictions


def by_class(confusion: Array) -> dict[str, Floats]:
    """Score each class against the rest, from any number of true × called tables of counts."""
    right, sizes, calls = confusion.diagonal(0, -2, -1), confusion.sum(-1), confusion.sum(-2)
    shares = _against_the_rest(right, sizes, calls, sizes.sum(-1, keepdims=True))
    with np.errstate(invalid="ignore"):
        return {name: part / whole for name, (part, whole) in shares.items()}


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


def _against_the_rest(right: Any, size: Any, calls: Any, total: Any) -> dict[str, tuple[Any, Any]]:
    """Each share's part and whole, from the counts of one class or from arrays of them."""
    return {
        "sensitivity": (right, size),
        "specificity": (total - size - calls + right, total - size),
        "ppv": (right, calls),
    }


def _shares(predictions: Predictions, name: str) -> list[tuple[int, int]]:
    rows, total = predictions.confusion.tolist(), len(predictions.truth)
    return [
        _against_the_rest(rows[k][k], sum(rows[k]), sum(row[k] for row in rows), total)[name]
        for k in predictions.positive_classes
    ]


def _right(predictions: Predictions) -> int:
    return sum(predictions.confusion.diagonal().tolist())


def _mean(shares: list[tuple[int, int]]) -> float:
    total, common = 0, 1
    for part, whole in shares:
        total, common = total * whole + part * common, common * whole
    return _share(total, common * len(shares))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan
