"""A sensitivity and a specificity that one classifier must meet together."""

import numpy as np
from scipy.special import ndtr, ndtri

from seqplan_workers.arrays import Floats
from seqplan_workers.classifiers.threshold import Targets
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.metrics.sampling_noise import possible_pairs

PAIR = ("sensitivity", "specificity")


def margins(seen: Floats, targets: Targets, test: ClassSizes, model_error: float) -> Floats:
    """By how much the tighter target is cleared, as replicate × equally likely true values.

    `seen` is replicate × the pair. A threshold that favours one class harms the other, so the two
    chances cannot be multiplied.
    """
    return np.asarray((possible_pairs(seen, test, model_error) - np.array(targets)).min(axis=-1))


def at_threshold(metric: str, values: Floats, targets: Targets, test: ClassSizes) -> Floats:
    """Guess what a metric would be if the threshold were set for the targets.

    It slides along the ROC curve of normal scores. That guides the search on a grid which knew
    nothing of the targets; fresh replicates then set their thresholds in earnest.
    """
    if metric not in PAIR:
        return values
    own = PAIR.index(metric)
    wanted, tested = ndtri(np.array(targets)), test[1 - own]
    inside = (values * tested + 0.5) / (tested + 1)
    return np.asarray(ndtr(ndtri(inside) + (wanted[own] - wanted[1 - own]) / 2))


def predictive_values(means: dict[str, float], prevalence: float | None) -> dict[str, float]:
    """PPV and NPV by Bayes' rule, from the expected sensitivity and specificity."""
    if prevalence is None or not set(PAIR) <= means.keys():
        return {}
    found, cleared = prevalence * means["sensitivity"], (1 - prevalence) * means["specificity"]
    answers = {"ppv": (found, 1 - prevalence - cleared), "npv": (cleared, prevalence - found)}
    return {name: right / (right + wrong) for name, (right, wrong) in answers.items() if right}
