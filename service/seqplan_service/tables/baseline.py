"""What ignoring the genes would score."""

import math

from seqplan_workers.models.base import Shape


def has_unequal_classes(shape: Shape) -> bool:
    return shape.training[0] != shape.training[1] or shape.test[0] != shape.test[1]


def needs_baseline(metric: str, shape: Shape) -> bool:
    """Whether classes are unequal enough for a poor score in this metric to look good."""
    lopsided = any(
        abs(ones - zeros) >= 0.1 * (ones + zeros) for zeros, ones in (shape.training, shape.test)
    )
    depends_on_shares = metric in ("error", "accuracy", "ppv", "brier")
    return lopsided and depends_on_shares and not math.isnan(majority_baseline(metric, shape))


def majority_baseline(metric: str, shape: Shape) -> float:
    """Score a classifier that gives every sample class 1's share of the training samples.

    It always names the larger class. If training is balanced, the test samples say which that is.
    """
    prevalence = shape.test[1] / sum(shape.test)
    balanced = shape.training[0] == shape.training[1]
    score = prevalence if balanced else shape.training[1] / sum(shape.training)
    positive = score > 0.5
    accuracy = prevalence if positive else 1 - prevalence
    return {
        "error": 1 - accuracy,
        "accuracy": accuracy,
        "balanced_error": 0.5,
        "sensitivity": float(positive),
        "specificity": float(not positive),
        "ppv": prevalence if positive else math.nan,
        "auc": 0.5,
        "ks": 0.0,
        "partial_gini": 0.0 if score <= 0.4 else math.nan,
        "h_measure": 0.0,
        "brier": prevalence * (1 - score) ** 2 + (1 - prevalence) * score**2,
    }.get(metric, math.nan)
