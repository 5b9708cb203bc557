"""The metrics. A new one is a function and an entry in `_REGISTERED`."""

import math
from functools import cache, partial

from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.metrics import constant_scores, decisions, scores, variances
from seqplan_workers.metrics.base import Metric
from seqplan_workers.metrics.h_measure import h_measure
from seqplan_workers.metrics.more_classes import for_more_classes

_REGISTERED = [
    Metric(
        "error",
        "error",
        "The share of test samples put in the wrong class.",
        decisions.error,
        is_share=True,
        chance=0.5,
        rests_on="pooled",
        counts_mistakes=True,
        follows_prevalence=True,
        constant_score=constant_scores.error,
        variance=variances.pooled_share,
        higher_is_better=False,
    ),
    Metric(
        "balanced_error",
        "balanced error",
        "The mean of the classes' error rates. Whatever the class sizes, guessing gives 0.5 for "
        "two classes, and 1 − 1/K for K.",
        decisions.balanced_error,
        is_share=True,
        chance=0.5,
        counts_mistakes=True,
        constant_score=constant_scores.balanced_error,
        variance=variances.balanced_share,
        higher_is_better=False,
    ),
    Metric(
        "accuracy",
        "accuracy",
        "The share of test samples put in the right class, also called PCC.",
        decisions.accuracy,
        is_share=True,
        chance=0.5,
        rests_on="pooled",
        counts_mistakes=True,
        follows_prevalence=True,
        constant_score=constant_scores.accuracy,
        variance=variances.pooled_share,
    ),
    Metric(
        "sensitivity",
        "sensitivity",
        "The share of class 1 samples that are found.",
        decisions.sensitivity,
        is_share=True,
        chance=0.5,
        rests_on="positives",
        partner="specificity",
        constant_score=constant_scores.sensitivity,
        variance=variances.share_of_positives,
    ),
    Metric(
        "specificity",
        "specificity",
        "The share of class 0 samples that are recognised as such.",
        decisions.specificity,
        is_share=True,
        chance=0.5,
        rests_on="negatives",
        partner="sensitivity",
        constant_score=constant_scores.specificity,
        variance=variances.share_of_negatives,
    ),
    Metric(
        "ppv",
        "PPV",
        "Positive predictive value: the share of samples called class 1 that are class 1. "
        "It depends on the prevalence, and is undefined if no sample is called class 1.",
        decisions.ppv,
        is_share=True,
        rests_on="positives",
        follows_prevalence=True,
        constant_score=constant_scores.ppv,
        variance=variances.share_of_positives,  # about as many are called positive as are so
        undefined_when="no test sample is called positive",
    ),
    Metric(
        "npv",
        "NPV",
        "Negative predictive value: the share of samples called class 0 that are class 0. "
        "It depends on the prevalence, and is undefined if no sample is called class 0.",
        decisions.npv,
        is_share=True,
        rests_on="negatives",
        follows_prevalence=True,
        constant_score=constant_scores.npv,
        variance=variances.share_of_negatives,  # about as many are called negative as are so
        undefined_when="no test sample is called negative",
    ),
    *(
        Metric(
            f"sensitivity_at_{percent}",
            f"sensitivity at {percent}% specificity",
            f"The share of class 1 samples that are found when the threshold clears {percent}% of "
            "the class 0 test samples.",
            partial(scores.sensitivity_at, percent / 100),
            is_share=True,
            chance=(100 - percent) / 100,
            constant_score=lambda shares, given: 0.0,
            variance=variances.share_of_positives,  # the threshold's own noise stays in
            needs_probabilities=True,
        )
        for percent in (90, 95)
    ),
    Metric(
        "ks",
        "KS",
        "Kolmogorov–Smirnov statistic: the widest gap between the two classes' distributions of "
        "scores. It ignores direction, so a classifier that is always wrong also gets 1.",
        scores.ks,
        chance=0.0,
        variance=variances.ks,
        needs_two_classes=True,
        needs_probabilities=True,
    ),
    Metric(
        "auc",
        "AUC",
        "Area under the ROC curve: the chance that a class 1 sample scores above a class 0 "
        "sample. Guessing gives 0.5.",
        scores.auc,
        chance=0.5,
        variance=variances.auc,
        needs_probabilities=True,
    ),
    Metric(
        "partial_gini",
        "partial Gini",
        "2 × AUC − 1 among the samples given a probability of at most 0.4. It is undefined "
        "unless both classes occur there.",
        scores.partial_gini,
        chance=0.0,
        constant_score=constant_scores.partial_gini,
        needs_two_classes=True,
        undefined_when="the samples given a probability of at most 0.4 are not of both classes",
        needs_probabilities=True,
        needs_calibration=True,
        bounds=(-1.0, 1.0),
    ),
    Metric(
        "h_measure",
        "H-measure",
        "The share of the cost of mistakes that the classifier saves, averaged over a "
        "Beta(2, 1 + π0/π1) prior on the cost of a false positive, where π0 and π1 are the "
        "classes' shares of the test samples.",
        h_measure,
        needs_two_classes=True,
        chance=0.0,
        needs_probabilities=True,
    ),
    Metric(
        "brier",
        "Brier score",
        "The mean squared difference between the predicted probability and the true class.",
        scores.brier,
        follows_prevalence=True,
        constant_score=constant_scores.brier,
        higher_is_better=False,
        needs_probabilities=True,
        needs_calibration=True,
    ),
    Metric(
        "calibration_error",
        "calibration error",
        "How far the predicted probabilities are from the shares that come true, on average over "
        "ten bins. It depends on the prevalence.",
        scores.calibration_error,
        is_share=True,
        follows_prevalence=True,
        constant_score=constant_scores.calibration_error,
        higher_is_better=False,
        needs_probabilities=True,
        needs_calibration=True,
    ),
    Metric(
        "worst_sensitivity",
        "worst class’s sensitivity",
        "The share of a class's samples that are found, for the class in which it is lowest.",
        decisions.worst_sensitivity,
        is_share=True,
        chance=0.5,
        rests_on="worst",
        constant_score=lambda shares, given: 0.0,
        variance=variances.worst_share,
    ),
]
METRICS = {metric.name: metric for metric in _REGISTERED}
# No way of guessing does well in this metric, whatever the classes' shares.
GUARD = "balanced_error"


@cache
def metrics_for(classes: int) -> dict[str, Metric]:
    """The metrics that so many classes have, each as it is for that many."""
    if classes == 2:
        return METRICS
    possible = (metric for metric in METRICS.values() if not metric.needs_two_classes)
    return {metric.name: for_more_classes(metric, classes) for metric in possible}


def refuse_if_undefined(name: str, classes: int, field: str) -> None:
    if name not in metrics_for(classes):
        others = ", ".join(metrics_for(classes))
        message = f"{name} needs two classes, and there are {classes}; choose from {others}"
        raise SpecError(Problem(field, message))


def metric_of(name: str, classes: int = 2) -> Metric:
    """Results outlive releases, so a metric that has since gone still has a name and a scale."""
    return (
        metrics_for(classes).get(name)
        or METRICS.get(name)
        or Metric(name, name, "", lambda _: math.nan, bounds=(-math.inf, math.inf))
    )
