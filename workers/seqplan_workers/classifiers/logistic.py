"""Logistic regression."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import Field

from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.classifiers.base import Classifier, Training
from seqplan_workers.classifiers.glm import fit_glm
from seqplan_workers.classifiers.log_loss import log_losses, score_rows
from seqplan_workers.classifiers.newton import fit_ridge
from seqplan_workers.classifiers.odds import Hyperplane, sample_weights

_PENALTIES = (1000.0, 100.0, 10.0, 1.0, 0.1, 0.01)


class Logistic(Classifier):
    """Logistic regression, with a ridge penalty that keeps it stable when genes are many."""

    name = "logistic"
    title = "Logistic regression"
    citation = (
        "le Cessie S, van Houwelingen JC (1992). Ridge estimators in logistic regression. "
        "Applied Statistics 41:191-201."
    )
    needs_scaling = True

    penalty: float | None = Field(None, ge=0, le=1e9)
    """The strength of the ridge penalty (1/C in scikit-learn). Left out, it is 1, or chosen by
    `tuning: cv`. With 0 it is R's glm, which ignores all but the first (samples - 1) genes."""

    def fit(self, training: Training) -> Hyperplane:
        if self.penalty == 0:
            weights = sample_weights(training.labels, training.balanced)
            return fit_glm(training.values, training.labels, weights)
        return _RidgePath(training).fit(self.penalty or 1.0)

    def candidates(self, training: Training) -> Sequence[Self]:
        if self.penalty is not None:
            return [self]
        return [self.model_copy(update={"penalty": penalty}) for penalty in _PENALTIES]

    def losses(
        self, grid: Sequence[Self], fold: Training, held_out: Floats, truth: Labels
    ) -> Floats:
        """The log loss: wrong classes alone cannot see a penalty flatten every probability."""
        path = _RidgePath(fold)
        log_odds = np.array([path.fit(each.penalty or 1.0).log_odds(held_out) for each in grid])
        return log_losses(log_odds, truth)


class _RidgePath:
    """Fits at one penalty after another, each starting from the last."""

    def __init__(self, training: Training) -> None:
        self._values, self._labels = training.values, training.labels
        self._weights = sample_weights(training.labels, training.balanced)
        samples, genes = training.values.shape
        self._span = _Span(training.values) if genes > 2 * samples else None
        variables = self._span.coordinates if self._span else training.values
        self._design = np.ones((variables.shape[1] + 1, samples))
        self._design[:-1] = variables.T
        self._coefficients = np.zeros((score_rows(training.classes), len(self._design)))

    def fit(self, penalty: float) -> Hyperplane:
        found = fit_ridge(self._design, self._labels, self._weights, penalty, self._coefficients)
        self._coefficients = found
        slopes = found[:, :-1].T
        if self._span:
            slopes = self._values.T @ self._span.sample_weights(slopes)
        return Hyperplane.of_scores(slopes, found[:, -1])


class _Span:
    """The samples in an orthonormal basis of the space that they span, where ridge slopes lie."""

    def __init__(self, values: Floats) -> None:
        from scipy.linalg.lapack import dpstrf  # slow to import

        factor, pivots, rank, _ = dpstrf((values @ values.T).T, lower=True, overwrite_a=True)
        factor, order = np.tril(factor[:, :rank]), pivots - 1
        self._triangle, self._basis = factor[:rank], order[:rank]
        self.coordinates = factor[np.argsort(order)]

    def sample_weights(self, vectors: Floats) -> Floats:
        """Write each column, a vector of this space, as a weighted sum of the samples."""
        from scipy.linalg import solve_triangular

        weights = np.zeros((len(self.coordinates), vectors.shape[1]))
        weights[self._basis] = solve_triangular(self._triangle, vectors, trans="T", lower=True)
        return weights
