"""Nearest shrunken centroids."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import Field

from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.classifiers.base import Classifier, Training
from seqplan_workers.classifiers.odds import Hyperplane, class_counts, prior_log_odds
from seqplan_workers.numerics.moments import typical_variance
from seqplan_workers.samples import HeldSamples

_THRESHOLDS = 30


class Centroids(Classifier):
    """Nearest shrunken centroids (PAM): a sample goes to the class whose average it is nearer to,
    once each gene's difference between the classes has been shrunk, and weak genes dropped."""

    name = "centroids"
    title = "Shrunken centroids"
    citation = (
        "Tibshirani R, Hastie T, Narasimhan B, Chu G (2002). Diagnosis of multiple cancer types by "
        "shrunken centroids of gene expression. PNAS 99:6567-6572."
    )

    threshold: float | None = Field(None, ge=0, le=1e15)
    """How much is taken off each gene's moderated t (Δ in the paper). Left out, it is 0, or
    `tuning: cv` chooses among 30 steps from the largest t down to 0."""

    def fit(self, training: Training) -> Hyperplane:
        return _Differences(training).boundary(self.threshold or 0.0)

    def candidates(self, training: Training) -> Sequence[Self]:
        if self.threshold is not None:
            return [self]
        largest = np.abs(_Differences(training).t).max()
        thresholds = np.unique(np.linspace(0, largest, _THRESHOLDS))[::-1].tolist()
        return [self.model_copy(update={"threshold": threshold}) for threshold in thresholds]

    def try_grid(self, grid: Sequence[Self], fold: Training, held_out: Floats) -> list[Labels]:
        differences = _Differences(fold)
        return [differences.boundary(each.threshold or 0.0).classes(held_out) for each in grid]


class _Differences:
    """The paper's d, as `t`: how far each class lies from the mean of all samples."""

    def __init__(self, training: Training) -> None:
        sizes = class_counts(training.labels)
        self._prior = prior_log_odds(training.labels, training.balanced)
        moments = HeldSamples(training.values, training.labels).moments
        sds = np.sqrt(moments.variance)
        self._sds = sds + (np.median(sds) or np.sqrt(typical_variance(moments.variance)))
        self._errors = np.sqrt(1 / sizes - 1 / sizes.sum())[:, None] * self._sds
        offsets = moments.means - moments.middle
        lean = sizes / sizes.sum() @ offsets
        self._mean, self.t = moments.middle + lean, (offsets - lean) / self._errors

    def boundary(self, threshold: float) -> Hyperplane:
        offsets = (self.t - np.clip(self.t, -threshold, threshold)) * self._errors
        slopes = (offsets[1:] - offsets[0]) / self._sds**2
        midpoints = self._mean + (offsets[1:] + offsets[0]) / 2
        return Hyperplane(slopes.T, self._prior - np.vecdot(slopes, midpoints))
