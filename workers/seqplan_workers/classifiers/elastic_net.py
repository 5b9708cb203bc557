"""The elastic net and the lasso."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import Field

from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.classifiers.base import Classifier, Training
from seqplan_workers.classifiers.coordinate_descent import fit_path, without_genes
from seqplan_workers.classifiers.distances import by_gene
from seqplan_workers.classifiers.log_loss import log_losses
from seqplan_workers.classifiers.odds import Hyperplane, sample_weights

_PATH = np.geomspace(1, 0.01, 40)  # as shares of the penalty that leaves no gene in
_USUAL_SHARE = 0.1
_LEAST_PENALTY = 1e-6


class ElasticNet(Classifier):
    """Logistic regression that chooses its own genes: its penalty sets most genes' weights to 0."""

    name = "elastic-net"
    title = "Elastic net"
    citation = (
        "Zou H, Hastie T (2005). Regularization and variable selection via the elastic net. "
        "Journal of the Royal Statistical Society B 67:301-320."
    )
    needs_scaling = True

    l1_ratio: float = Field(0.5, ge=0.001, le=1)
    """The lasso's share of the penalty (α in glmnet). 1 is the lasso, which keeps fewest genes."""
    penalty: float | None = Field(None, ge=_LEAST_PENALTY, le=1e9)
    """The strength of the penalty (λ in glmnet). Left out, it is a tenth of the least that leaves
    no gene in, or `tuning: cv` chooses among 40 steps from that one down to a hundredth of it."""

    def fit(self, training: Training) -> Hyperplane:
        path = self._penalties(training)
        penalty = self.penalty or max(_USUAL_SHARE * path[0], _LEAST_PENALTY)
        # Coming down to it in steps is quicker than starting there.
        return self._fits(training, np.append(path[path > penalty][::3], penalty))[-1]

    def candidates(self, training: Training) -> Sequence[Self]:
        if self.penalty is not None:
            return [self]
        penalties = self._penalties(training).tolist()
        return [self.model_copy(update={"penalty": penalty}) for penalty in penalties]

    def losses(
        self, grid: Sequence[Self], fold: Training, held_out: Floats, truth: Labels
    ) -> Floats:
        fits = self._fits(fold, np.array([each.penalty for each in grid]))
        return log_losses(np.array([fit.log_odds(held_out) for fit in fits]), truth)

    def _penalties(self, training: Training) -> Floats:
        _, errors = without_genes(training.labels, _weights(training))
        emptying = np.abs(errors @ training.values).max() / self.l1_ratio
        return np.unique(np.maximum(emptying * _PATH, _LEAST_PENALTY))[::-1]

    def _fits(self, training: Training, penalties: Floats) -> list[Hyperplane]:
        columns, weights = by_gene(training.values), _weights(training)
        slopes, intercepts = fit_path(columns, training.labels, weights, self.l1_ratio, penalties)
        return list(map(Hyperplane.of_scores, slopes.mT, intercepts))


def _weights(training: Training) -> Floats:
    return sample_weights(training.labels, training.balanced) / len(training.labels)
