"""How the metrics read with three or more classes."""

from dataclasses import replace
from typing import Any

from seqplan_workers.metrics.base import Metric


def for_more_classes(metric: Metric, classes: int) -> Metric:
    right, wrong = 1 / classes, 1 - 1 / classes
    mean = {"title": f"macro {metric.title}", "rests_on": "all", "partner": None}
    changes: dict[str, dict[str, Any]] = {
        "error": {"chance": wrong},
        "balanced_error": {"chance": wrong},
        "accuracy": {"chance": right},
        "worst_sensitivity": {"chance": right},
        "sensitivity": {
            **mean,
            "help": "The share of a class's samples that are found, averaged over the classes.",
            "chance": right,
            "counts_mistakes": True,
        },
        "specificity": {
            **mean,
            "help": "The share of the samples outside a class that are not put in it, averaged "
            "over the classes.",
            "chance": wrong,
        },
        "ppv": {
            **mean,
            "help": "The share of the samples put in a class that belong to it, averaged over the "
            "classes that get any. It depends on the classes' shares.",
        },
        "npv": {
            **mean,
            "help": "The share of the samples kept out of a class that do not belong to it, "
            "averaged over the classes. It depends on the classes' shares.",
        },
        **dict.fromkeys(
            ("sensitivity_at_90", "sensitivity_at_95"),
            mean | {"help": "That of each class against the rest, averaged over the classes."},
        ),
        "auc": {
            "title": "macro AUC",
            "help": "Area under the ROC curve of each class against the rest, averaged over the "
            "classes. Guessing gives 0.5.",
        },
        "brier": {
            "help": "The squared differences between a sample's probabilities and its true class, "
            "summed over the classes and averaged over the samples.",
            "bounds": (0.0, 2.0),
        },
    }
    return replace(metric, **changes.get(metric.name, {}))
