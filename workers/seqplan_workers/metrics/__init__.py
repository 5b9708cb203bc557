"""The metrics. A new one is a function and an entry in `METRICS`."""

import math

from seqplan_workers.metrics import decisions, scores, variances
from seqplan_workers.metrics.base import Metric
from seqplan_workers.metrics.h_measure import h_measure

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
        constant_score=lambda prevalence, score: 1 - prevalence if score > 0.5 else prevalence,
        variance=variances.pooled_share,
        higher_is_better=False,
    ),
    Metric(
        "balanced_error",
        "balanced error",
        "The mean of the two classes' error rates. Guessing gives 0.5, whatever the class sizes.",
        decisions.balanced_error,
        is_share=True,
        chance=0.5,
        counts_mistakes=True,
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
        constant_score=lambda prevalence, score: prevalence if score > 0.5 else 1 - prevalence,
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
        constant_score=lambda _, score: float(score > 0.5),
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
        constant_score=lambda _, score: float(score <= 0.5),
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
        constant_score=lambda prevalence, score: prevalence if score > 0.5 else math.nan,
        variance=variances.share_of_positives,  # about as many are called positive as are so
        undefined_when="no test sample is called positive",
    ),
    Metric(
        "ks",
        "KS",
        "Kolmogorov–Smirnov statistic: the widest gap between the two classes' distributions of "
        "scores. It ignores direction, so a classifier that is always wrong also gets 1.",
        scores.ks,
        chance=0.0,
        variance=variances.ks,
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
        constant_score=lambda _, score: 0.0 if score <= scores.PARTIAL_GINI_CUTOFF else math.nan,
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
        chance=0.0,
        needs_probabilities=True,
    ),
    Metric(
        "brier",
        "Brier score",
        "The mean squared difference between the predicted probability and the true class.",
        scores.brier,
        follows_prevalence=True,
        constant_score=lambda prevalence, score: (
            prevalence * (1 - score) ** 2 + (1 - prevalence) * score**2
        ),
        higher_is_better=False,
        needs_probabilities=True,
        needs_calibration=True,
    ),
]
METRICS = {metric.name: metric for metric in _REGISTERED}
# No way of guessing does well in this metric, whatever the classes' shares.
GUARD = "balanced_error"


def metric_of(name: str) -> Metric:
    """Results outlive releases, so a metric that has since gone still has a name and a scale."""
    return METRICS.get(name) or Metric(
        name, name, "", lambda _: math.nan, bounds=(-math.inf, math.inf)
    )
