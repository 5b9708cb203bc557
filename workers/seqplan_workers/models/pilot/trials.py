"""How the default pipelines would do in a world, without sequencing it.

Log counts are taken to be normal. A training set then enters through its class difference d, which
is drawn, and through its covariance, for which random-matrix theory has a stand-in: the rule is
Q d, where Q = (Σ + λ)⁻¹ and λ is somewhat more than the ridge's own penalty.
"""

import numpy as np

from seqplan_workers.arrays import Array, Floats
from seqplan_workers.classifiers.ridge import USUAL_PENALTY, squared_scales
from seqplan_workers.models.pilot.fitted import Genes
from seqplan_workers.models.pilot.held_out import PANEL
from seqplan_workers.numerics.moments import ClassMoments
from seqplan_workers.selections.expressed import expressed
from seqplan_workers.selections.moderated_t import gene_scores

_POOL = 24  # of training sets' luck
_PENALTY_ROUNDS = 3
# Scores of sequenced worlds vary a + b / samples times as much as this theory says: the threshold
# is estimated, counts are not log-normal, and libraries differ in depth and composition.
_UNMODELLED = (1.03, 3.0)


class Trials:
    """Training sets of any size, at the pilot's depth. Single precision is ample, and faster."""

    def __init__(self, genes: Genes, mean_reads: Floats, random: np.random.Generator) -> None:
        self._random = random
        self._reads: Array = mean_reads.astype(np.float32)
        self._expressed = expressed(mean_reads)
        self._variances = genes.variances.astype(np.float32)
        self._shared: Array = (genes.loadings * genes.spreads).astype(np.float32)
        self._own = self._variances - np.sum(self._shared**2, axis=0)
        factors = random.standard_normal((_POOL, len(self._shared)), np.float32)
        own, self._variance_luck = random.standard_normal((2, _POOL, len(self._own)), np.float32)
        self._luck = factors @ self._shared + np.sqrt(self._own) * own

    def errors(
        self, effects: Floats, kappas: Floats, size: float, pairs: int, panel: bool = False
    ) -> Floats:
        """Return row of `effects` × κ: ridge's mean error on all expressed genes, or on the panel.

        Training sets come in pairs of opposite luck, which steadies the mean.
        """
        genes = slice(None) if panel else self._expressed
        effects, errors = effects[:, genes].astype(np.float32, order="C"), []
        for trial in self._random.choice(_POOL, pairs, replace=False):
            luck = self._luck[trial, genes] * (4 / size) ** 0.5
            variances = self._variances * np.exp(self._variance_luck[trial] * (2 / size) ** 0.5)
            for seen in effects + luck, effects - luck:
                moments = ClassMoments(
                    seen, seen[:, None], variances[genes], np.full(1, size / 4, np.float32)
                )
                errors.append((self._panel if panel else self._all)(effects, moments, kappas))
        return np.mean(errors, axis=0)

    def products(self, effects: Floats) -> Floats:
        """Row × row: inner products of effects, in the metric (Σ + diag Σ)⁻¹ of a ridge."""
        genes = self._expressed
        effects, shared = effects[:, genes], self._shared[:, genes]
        inverse = 1 / (self._own + self._variances)[genes]
        along = (shared * inverse) @ effects.T
        inner = (shared * inverse) @ shared.T + np.eye(len(shared))
        return (effects * inverse) @ effects.T - along.T @ np.linalg.solve(inner, along)

    def _all(self, effects: Floats, moments: ClassMoments, kappas: Floats) -> Floats:
        own, shared = self._own[self._expressed], self._shared.take(self._expressed, axis=1)
        return _ridge_errors(effects, moments, own, shared, kappas)

    def _panel(self, effects: Floats, moments: ClassMoments, kappas: Floats) -> Floats:
        scores = -gene_scores(moments, self._reads)[:, 0]
        chosen = np.argpartition(scores, min(PANEL, scores.shape[1]) - 1)[:, :PANEL]
        effects, seen = (
            np.take_along_axis(a, chosen, 1) for a in (effects, moments.difference[:, 0])
        )
        moments = ClassMoments(seen, seen[:, None], moments.variance[chosen], moments.precision)
        return _ridge_errors(effects, moments, self._own[chosen], self._shared.T[chosen].mT, kappas)


def _ridge_errors(
    effects: Floats, moments: ClassMoments, own: Floats, shared: Floats, kappas: Floats
) -> Floats:
    """Row × κ, where Σ = diag(own) + sharedᵀ shared + κ² effects effectsᵀ."""
    from scipy.special import ndtr

    size, scales, seen = (
        4 * moments.precision.item(),
        squared_scales(moments),
        moments.difference[:, 0],
    )
    total = np.vecdot(scales, moments.variance + seen**2 / 4)[:, None]
    factors = (shared**2 @ scales[..., None])[..., 0]
    penalty, inflation = _stand_in(np.hstack([scales * own, factors]), total, size)

    # Q d and Q effects without κ, by Woodbury's identity.
    inverse = (scales / (scales * own + penalty))[:, None]
    weighted = shared * inverse
    inner = weighted @ shared.mT + np.eye(shared.shape[-2], dtype=np.float32)
    both = np.stack([seen, effects], axis=1)
    solved = both * inverse - np.linalg.solve(inner, weighted @ both.mT).mT @ weighted
    along_factors = solved @ shared.mT
    covariance = (solved * own[..., None, :]) @ solved.mT + along_factors @ along_factors.mT
    gaps = np.vecdot(solved, effects[:, None]).astype(np.float64)

    # By Sherman and Morrison's, κ takes some of the second from the first.
    taken = kappas**2 * gaps[:, :1] / (1 + kappas**2 * gaps[:, 1:])
    mixes = np.stack([np.ones_like(taken), -taken], axis=-1)
    gap = np.vecdot(mixes, gaps[:, None])
    variance = np.vecdot(mixes @ covariance, mixes) * inflation + (kappas * gap) ** 2
    variance = np.maximum(variance, 1e-30) * (_UNMODELLED[0] + _UNMODELLED[1] / size)
    return ndtr(-gap / 2 / np.sqrt(variance))


def _stand_in(eigenvalues: Floats, total: Floats, size: float) -> tuple[Floats, Floats]:
    """Return λ, and the factor by which an estimated covariance raises the scores' variance.

    With h = eigenvalue / (eigenvalue + λ), λ = penalty + λ Σh / n, and the factor is 1/(1 - Σh²/n).
    """
    penalty = (1 + USUAL_PENALTY) * total / size
    for _ in range(_PENALTY_ROUNDS):
        shares = eigenvalues / (eigenvalues + penalty)
        penalty = (USUAL_PENALTY * total + penalty * shares.sum(axis=1, keepdims=True)) / size
    return penalty, 1 / np.maximum(1 - np.vecdot(shares, shares)[:, None] / size, 0.1)
