"""Each metric, against scikit-learn and SciPy."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from scipy import stats
from sklearn import metrics as sklearn
from sklearn.calibration import calibration_curve

from benchmarks.features.contest import Call, Contest
from benchmarks.features.lab import Lab
from benchmarks.features.sizes import CLASS_SHARE, WIDE, Size
from benchmarks.features.studies import one_job
from seqplan_workers.arrays import Floats, Mask, as_labels
from seqplan_workers.metrics import METRICS
from seqplan_workers.metrics.predictions import Predictions
from seqplan_workers.outcomes import all_probabilities


def _peers(truth: Mask, classes: Mask, scores: Floats) -> dict[str, Call]:
    low = scores <= 0.4
    return {
        "error": lambda: sklearn.zero_one_loss(truth, classes),
        "balanced_error": lambda: sklearn.balanced_accuracy_score(truth, classes),
        "accuracy": lambda: sklearn.accuracy_score(truth, classes),
        "sensitivity": lambda: sklearn.recall_score(truth, classes),
        "specificity": lambda: sklearn.recall_score(truth, classes, pos_label=False),
        "ppv": lambda: sklearn.precision_score(truth, classes),
        "npv": lambda: sklearn.precision_score(truth, classes, pos_label=False),
        "sensitivity_at_90": lambda: sklearn.roc_curve(truth, scores),
        "sensitivity_at_95": lambda: sklearn.roc_curve(truth, scores),
        "calibration_error": lambda: calibration_curve(truth, scores, n_bins=10),
        "ks": lambda: stats.ks_2samp(scores[truth], scores[~truth], method="asymp"),
        "auc": lambda: sklearn.roc_auc_score(truth, scores),
        "partial_gini": lambda: sklearn.roc_auc_score(truth[low], scores[low]),
        "h_measure": lambda: sklearn.roc_curve(truth, scores),  # only the first step of H
        "worst_sensitivity": lambda: sklearn.recall_score(truth, classes, average=None).min(),
        "brier": lambda: sklearn.brier_score_loss(truth, scores),
    }


def _score(name: str, *predicted: Floats) -> object:
    return METRICS[name].compute(Predictions(*predicted))


def contests(sizes: Sequence[Size], lab: Lab) -> Iterator[Contest]:
    random = np.random.default_rng(1)
    for size in (size for size in sizes if size is not WIDE):  # a metric never sees the genes
        truth = random.random(size.tested) < CLASS_SHARE
        scores = stats.norm.cdf(random.normal(truth - 0.5))
        predicted = as_labels(truth), as_labels(scores > 0.5), all_probabilities(scores, 2)
        known, peers = (
            (size, f"{size.tested:,} samples", size.tested),
            _peers(truth, scores > 0.5, scores),
        )
        for name in METRICS:
            library = "SciPy" if name == "ks" else "scikit-learn"
            yield Contest(name, *known, partial(_score, name, *predicted), {library: peers[name]})
        yield one_job(lab, size, list(METRICS), size.tested)
