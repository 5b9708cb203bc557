"""What ignoring the genes would score."""

import math

from seqplan_workers.metrics import metric_of
from seqplan_workers.models.base import Shape


def has_unequal_classes(shape: Shape) -> bool:
    return any(min(sizes) < max(sizes) for sizes in (shape.training, shape.test))


def majority_baseline(metric: str, shape: Shape) -> float:
    return metric_of(metric).baseline(shape.training, shape.test)


def misleading_baseline(metric: str, shape: Shape) -> float | None:
    """The baseline, where classes are unequal enough for a poor score to look good."""
    lopsided = any(
        10 * max(sizes) * len(sizes) >= 11 * sum(sizes) for sizes in (shape.training, shape.test)
    )
    baseline = majority_baseline(metric, shape)
    misleads = lopsided and metric_of(metric).follows_prevalence and not math.isnan(baseline)
    return baseline if misleads else None
