"""The metrics. A new one is a function and an entry in `METRICS`."""

from seqplan_workers.metrics import decisions, scores
from seqplan_workers.metrics.base import Metric
from seqplan_workers.metrics.h_measure import h_measure

_REGISTERED = [
    Metric(
        "error",
        "error",
        "The share of test samples put in the wrong class.",
        decisions.error,
        higher_is_better=False,
    ),
    Metric(
        "balanced_error",
        "balanced error",
        "The mean of the two classes' error rates. Guessing gives 0.5, whatever the class sizes.",
        decisions.balanced_error,
        higher_is_better=False,
    ),
    Metric(
        "accuracy",
        "accuracy",
        "The share of test samples put in the right class, also called PCC.",
        decisions.accuracy,
    ),
    Metric(
        "sensitivity",
        "sensitivity",
        "The share of class 1 samples that are found.",
        decisions.sensitivity,
    ),
    Metric(
        "specificity",
        "specificity",
        "The share of class 0 samples that are recognised as such.",
        decisions.specificity,
    ),
    Metric(
        "ppv",
        "PPV",
        "Positive predictive value: the share of samples called class 1 that are class 1. "
        "It depends on the prevalence, and is undefined if no sample is called class 1.",
        decisions.ppv,
    ),
    Metric(
        "ks",
        "KS",
        "Kolmogorov–Smirnov statistic: the widest gap between the two classes' distributions of "
        "scores. It ignores direction, so a classifier that is always wrong also gets 1.",
        scores.ks,
        needs_probabilities=True,
    ),
    Metric(
        "auc",
        "AUC",
        "Area under the ROC curve: the chance that a class 1 sample scores above a class 0 "
        "sample. Guessing gives 0.5.",
        scores.auc,
        needs_probabilities=True,
    ),
    Metric(
        "partial_gini",
        "partial Gini",
        "2 × AUC − 1 among the samples given a probability of at most 0.4. It is undefined "
        "unless both classes occur there.",
        scores.partial_gini,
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
        needs_probabilities=True,
    ),
    Metric(
        "brier",
        "Brier score",
        "The mean squared difference between the predicted probability and the true class.",
        scores.brier,
        higher_is_better=False,
        needs_probabilities=True,
        needs_calibration=True,
    ),
]
METRICS = {metric.name: metric for metric in _REGISTERED}
