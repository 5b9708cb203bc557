"""Tying the model to the pilot's cross-validated error.

One fixed classifier, shrunken LDA on the ten genes of largest |t|, is cross-validated on the pilot
and tried in each candidate world at the same size. Worlds are kept as far as the two errors agree.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from seqplan_workers.arrays import Array, Floats, Labels
from seqplan_workers.models.pilot.fitted import Genes, Worlds, variance_left
from seqplan_workers.models.pilot.priors import resample
from seqplan_workers.models.resample.cohort import Cohort
from seqplan_workers.models.resample.splits import matched_split, stratified_split
from seqplan_workers.selections.scores import highest

_FEATURES = 10
_SPLITS = 100
_HOLDOUT = 0.15
# Cross-validation after gene selection varies about this much more than a binomial count.
_OVERDISPERSION = 1.5
_KAPPAS = np.array([0, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.475, 0.55, 0.7, 0.9, 1.2])
_MEAN_KAPPA = 0.2  # of its exponential prior
_TRIALS = 6  # for each candidate
_TRIAL_POOL = 48
_WORLDS = 1000


@dataclass(frozen=True)
class Validation:
    """The reference classifier's cross-validated balanced error."""

    error: float
    worth: float  # as many independent test samples would measure it as well
    training: tuple[int, int]  # the class sizes that it was trained on

    @classmethod
    def of(cls, values: Floats, cohort: Cohort, random: np.random.Generator) -> Self:
        split = stratified_split if cohort.batches is None else matched_split
        splits = [split(cohort, _HOLDOUT, random) for _ in range(_SPLITS)]
        members = np.zeros((2, _SPLITS, len(values)))
        for turn, (training, _) in enumerate(splits):
            members[cohort.labels[training].astype(int), turn, training] = 1
        wrong, tested = np.zeros(2), np.zeros(2)
        for scores, (training, test) in zip(_gene_scores(values, members), splits, strict=True):
            chosen, truth = values[:, highest(scores, _FEATURES)], cohort.labels[test]
            called = _classify(chosen[training], cohort.labels[training], chosen[test])
            wrong += np.bincount(truth, called != truth, minlength=2)
            tested += np.bincount(truth, minlength=2)
        sizes = members.sum(axis=2).mean(axis=1)
        independent = np.minimum(
            np.count_nonzero(cohort.donor_classes, axis=0), sizes / (1 - _HOLDOUT)
        )
        return cls(
            error=float(np.mean(wrong / np.maximum(tested, 1))),
            worth=float(4 / np.sum(1 / independent) / _OVERDISPERSION),
            training=(round(sizes[0]), round(sizes[1])),
        )


def reference_error(training: Floats, labels: Labels, test: Floats, truth: Labels) -> float:
    """Return the reference classifier's balanced error on one training set."""
    members = np.array([[~labels], [labels]], dtype=np.float64)
    chosen = highest(_gene_scores(training, members)[0], _FEATURES)
    wrong = _classify(training[:, chosen], labels, test[:, chosen]) != truth
    return float(wrong[truth].mean() + wrong[~truth].mean()) / 2


def anchor(
    candidates: Worlds, genes: Genes, validation: Validation, random: np.random.Generator
) -> Worlds:
    """Give each candidate every κ, and resample by the likelihood of the pilot's error."""
    trials = Trials(genes, validation.training, random)
    count = len(candidates.world_keys)
    errors = np.array([trials.errors(candidates.effects(c, genes), _KAPPAS) for c in range(count)])
    errors = np.clip(errors, 0.002, 0.5)
    agreement = validation.error * np.log(errors) + (1 - validation.error) * np.log1p(-errors)
    prior = np.log(np.gradient(_KAPPAS)) - _KAPPAS / _MEAN_KAPPA
    places = resample((validation.worth * agreement + prior).ravel(), _WORLDS, random)
    rows, kappas = np.divmod(places, len(_KAPPAS))
    return replace(candidates.take(rows), kappas=_KAPPAS[kappas])


class Trials:
    """The reference classifier's expected error in a world, taking log counts to be normal.

    A training set enters only through its class difference, its SDs and the covariance of the
    chosen genes, so these are drawn directly: a thousandth of the work of sequencing it.
    """

    def __init__(self, genes: Genes, sizes: tuple[int, int], random: np.random.Generator) -> None:
        self._genes, self._random = genes, random
        self._degrees = sum(sizes) - 2
        self._noise = 1 / sizes[0] + 1 / sizes[1]
        self._shared = genes.loadings * genes.spreads
        own = np.sqrt(genes.variances - np.sum(self._shared**2, axis=0))
        shape = _TRIAL_POOL, len(own)
        factors = random.standard_normal((_TRIAL_POOL, len(self._shared)))
        chance = factors @ self._shared + own * random.standard_normal(shape)
        self._chance = chance * np.sqrt(self._noise)
        self._sds = np.sqrt(genes.variances * random.chisquare(self._degrees, shape))
        samples = random.standard_normal((_TRIAL_POOL, self._degrees, min(_FEATURES, len(own))))
        self._wisharts = samples.mT @ samples / self._degrees

    def errors(self, effects: Floats, kappas: Floats) -> Floats:
        from scipy.special import ndtr

        trials = self._random.choice(_TRIAL_POOL, _TRIALS, replace=False)
        seen = effects + self._chance[trials]
        chosen = np.array([highest(t, _FEATURES) for t in np.abs(seen) / self._sds[trials]])
        covariances = self._covariances(effects, chosen, kappas)
        roots = np.linalg.cholesky(covariances)
        estimates = roots @ self._wisharts[trials] @ roots.mT
        weights = _weights(np.take_along_axis(seen, chosen, axis=1), estimates, self._degrees)
        gaps = np.sum(weights * effects[chosen], axis=-1)
        variances = np.einsum("...i,...ij,...j", weights, covariances, weights)
        # The threshold is estimated too, which adds a quarter of the difference's variance.
        return ndtr(-gaps / 2 / np.sqrt(variances * (1 + self._noise / 4))).mean(axis=1)

    def _covariances(self, effects: Floats, chosen: Array, kappas: Floats) -> Floats:
        """κ × trial × gene × gene."""
        spreads, by_kappa = self._genes.spreads[chosen], kappas[:, None, None]
        left = variance_left(by_kappa, effects[chosen], spreads)
        shared = self._shared.T[chosen] * np.sqrt(left)[..., None]
        own = self._genes.variances[chosen] - (1 - left) * spreads**2 - np.sum(shared**2, axis=-1)
        shared = np.concatenate([shared, (by_kappa * effects[chosen])[..., None]], axis=-1)
        return shared @ shared.mT + own[..., None] * np.eye(chosen.shape[1])


def _gene_scores(values: Floats, members: Floats) -> Floats:
    """Training set × gene: t², up to a constant. `members` is class × training set × sample."""
    sizes = members.sum(axis=2, keepdims=True)
    means = members @ values / sizes
    within = members.sum(axis=0) @ values**2 - np.sum(sizes * means**2, axis=0)
    return (means[1] - means[0]) ** 2 / np.maximum(within, 1e-9)


def _classify(training: Floats, labels: Labels, test: Floats) -> Labels:
    means = np.array([training[~labels].mean(axis=0), training[labels].mean(axis=0)])
    residuals, degrees = training - means[labels.astype(int)], len(labels) - 2
    weights = _weights(means[1] - means[0], residuals.T @ residuals / degrees, degrees)
    return (test - means.mean(axis=0)) @ weights > 0


def _weights(differences: Floats, covariances: Floats, degrees: int) -> Floats:
    """LDA, with correlations shrunk by as much as there are genes for each degree of freedom."""
    genes = differences.shape[-1]
    shrunk = covariances + (covariances * genes / degrees + 1e-9) * np.eye(genes)
    return np.linalg.solve(shrunk, differences[..., None])[..., 0]
