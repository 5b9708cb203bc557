"""From the pilot's counts to comparable log expression, and each gene's biological variance."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.models.chance import detected_genes, log_size_factors
from seqplan_workers.models.pilot.counting import SIGMAS, Counting, expected_level, look_up
from seqplan_workers.models.resample.cohort import Cohort

_GENES_PER_BAND = 200
_MOST_BANDS = 12
_PRIOR_ROUNDS = 8
_MOST_DEGREES = 300  # beyond it the likelihood is narrower than the steps of SIGMAS


@dataclass(frozen=True)
class Expression:
    """The pilot on a log scale. Nothing here depends on which sample has which label."""

    gene_ids: Indices
    values: Floats  # log(1 + count), less the part that the library's size explains
    levels: Floats  # each gene's mean value
    typical_variances: Floats  # what each gene's variance would be with the usual σ for its level
    counting: Counting

    @classmethod
    def of(cls, counts: Array, cohort: Cohort) -> Self:
        gene_ids = detected_genes(counts, cohort)
        if len(gene_ids) < 2:
            message = "fewer than two genes have reads in enough samples, too few to fit a model"
            raise SpecError(Problem("data.dataset", message))
        kept = counts[np.ix_(cohort.rows, gene_ids)].astype(np.float64)
        # Simulated counts are drawn and read faster in order of abundance.
        order = np.argsort(-np.sqrt(kept).sum(axis=0), kind="stable")
        gene_ids, kept = gene_ids[order], kept.take(order, axis=1)
        depths = log_size_factors(kept)
        counting = Counting.of(depths)
        logged = np.log1p(kept, out=kept)
        levels = logged.mean(axis=0)
        possible = variances_by_sigma(counting, levels)
        sigmas = np.full(len(levels), np.searchsorted(SIGMAS, 0.5))
        values = np.empty_like(logged)
        for _ in range(2):  # the correction depends a little on σ, and σ on the correction
            log_means = look_up(counting.log_mean, sigmas, levels)
            for row, depth in enumerate(depths):
                values[row] = logged[row] - expected_level(sigmas, log_means + depth) + levels
            sigmas = moderated_sigmas(values.var(axis=0, ddof=1), len(depths) - 1, levels, possible)
        usual = np.empty_like(sigmas)
        for band in _bands(levels):
            usual[band] = np.median(sigmas[band])
        return cls(gene_ids, values, levels, look_up(counting.variance, usual, levels), counting)


def variances_by_sigma(counting: Counting, levels: Floats) -> Floats:
    """Gene × σ: the variance that would show."""
    return look_up(counting.variance, np.arange(len(SIGMAS)), levels[:, None])


def moderated_sigmas(
    variances: Floats, degrees: float, levels: Floats, possible: Floats
) -> Indices:
    """Return each gene's place in SIGMAS: its posterior mean, under a prior learnt from its peers.

    Genes of like level start from the prior of all genes and move off it only as far as their
    counts can tell, so that faint genes, which show little but counting noise, borrow their σ.
    """
    ratios = np.maximum(variances, 1e-9)[:, None] / possible
    log_likelihoods = min(degrees, _MOST_DEGREES) / 2 * (np.log(ratios) - ratios)
    likelihoods = np.exp(log_likelihoods - log_likelihoods.max(axis=1, keepdims=True))
    shared = _learn_prior(likelihoods, np.exp(-(np.log(SIGMAS / 0.4) ** 2) / 2))
    places = np.empty(len(levels))
    for band in _bands(levels):
        prior = _learn_prior(likelihoods[band], shared)
        moments = likelihoods[band] @ np.stack([prior, prior * np.arange(len(SIGMAS))], axis=1)
        places[band] = moments[:, 1] / moments[:, 0]
    return np.rint(places).astype(np.int64)


def _learn_prior(likelihoods: Floats, prior: Floats) -> Floats:
    """A few rounds of EM. Stopping early keeps the prior smooth."""
    for _ in range(_PRIOR_ROUNDS):
        prior = prior * ((1 / (likelihoods @ prior)) @ likelihoods) / len(likelihoods) + 1e-9
    return prior


def _bands(levels: Floats) -> list[Indices]:
    count = min(max(len(levels) // _GENES_PER_BAND, 1), _MOST_BANDS)
    return np.array_split(np.argsort(levels, kind="stable"), count)
