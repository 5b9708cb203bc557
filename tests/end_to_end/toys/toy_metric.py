"""A metric that the product has never heard of."""

from seqplan_workers.metrics.base import Metric


def youden(predictions):
    (cleared, false_alarms), (missed, found) = predictions.confusion
    return found / (found + missed) - false_alarms / (false_alarms + cleared)


YOUDEN = Metric(
    "youden",
    "Youden’s index",
    "Sensitivity plus specificity, less one.",
    youden,
    bounds=(-1.0, 1.0),
    is_share=True,
    chance=0.0,
)
