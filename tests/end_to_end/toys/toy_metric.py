"""A metric that the product has never heard of."""

from seqplan_workers.metrics.base import Metric


def youden(predictions):
    found, false_alarms, positives, negatives = predictions.confusion
    return found / positives - false_alarms / negatives


YOUDEN = Metric(
    "youden",
    "Youden’s index",
    "Sensitivity plus specificity, less one.",
    youden,
    bounds=(-1.0, 1.0),
    is_share=True,
    chance=0.0,
)
