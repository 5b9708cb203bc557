"""Negative binomial linear discriminant analysis."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from seqplan_workers.arrays import Floats
from seqplan_workers.classifiers.base import Training
from seqplan_workers.classifiers.count_model import CountClassifier, LogLikelihoods
from seqplan_workers.classifiers.log_loss import log_one_plus
from seqplan_workers.compiled import kernel

_POISSON = 1e-100  # a dispersion so small that the formula gives its Poisson limit exactly


class Nblda(CountClassifier):
    """Negative binomial LDA: as Poisson LDA, but genes that vary a lot count for less."""

    name = "nblda"
    title = "Negative binomial LDA"
    citation = (
        "Dong K, Zhao H, Tong T, Wan X (2016). NBLDA: negative binomial linear discriminant "
        "analysis for RNA-Seq data. BMC Bioinformatics 17:369."
    )
    rho_choices = 10

    dispersion: float | None = Field(None, ge=0, le=1000)
    """A known dispersion for every gene. Left out, each gene's is estimated."""
    target: float = Field(0.0, ge=0, le=1000)
    """The value that estimated dispersions are shrunk towards."""
    delta: float | None = Field(None, ge=0, le=1)
    """How far they are shrunk, from 0 to 1. Left out, it is estimated."""
    epsilon: float = Field(0.15, ge=0, le=1000)
    """A gene whose dispersion is no more than this is treated as Poisson."""

    @model_validator(mode="after")
    def _shrinks_estimates_only(self) -> Self:
        if self.dispersion is not None and (self.delta is not None or self.target):
            raise ValueError("a known dispersion is not shrunk; remove target and delta")
        return self

    def likelihood(self, counts: Floats, training: Training, totals: Floats) -> LogLikelihoods:
        if self.dispersion is None:
            moments = moment_dispersions(counts)
            delta = self.shrinkage(moments)
            dispersions = delta * self.target + (1 - delta) * moments[training.genes]
        else:
            dispersions = np.full(len(totals), self.dispersion)
        dispersions[dispersions <= self.epsilon] = 0
        return NegativeBinomialCounts(totals, dispersions)

    def shrinkage(self, moments: Floats) -> float:
        """The weight of the target: Yu, Huber and Vitek (2013), Bioinformatics 29:1275."""
        if self.delta is not None:
            return self.delta
        return _estimated_weight(moments, self.target)


def moment_dispersions(counts: Floats) -> Floats:
    """(variance - mean) / mean² of the pooled counts, not normalised, and at least 0."""
    return _moments(counts.sum(axis=0), np.einsum("ij,ij->j", counts, counts), len(counts))


@kernel
def _moments(sums: Floats, squares: Floats, samples: int) -> Floats:
    moments = np.empty(len(sums))
    for gene in range(len(sums)):
        mean = sums[gene] / samples
        variance = (squares[gene] - samples * mean**2) / (samples - 1)
        moments[gene] = max(variance - mean, 0.0) / (mean**2 if mean > 0 else 1.0)
    return moments


@kernel
def _estimated_weight(moments: Floats, target: float) -> float:
    """(genes - 2) × the estimates' variance / their squared distance from the target."""
    genes = len(moments)
    total = spread = distance = 0.0
    for moment in moments:
        total += moment
    for moment in moments:
        spread += (moment - total / genes) ** 2
        distance += (moment - target) ** 2
    return 0.0 if genes < 3 or distance == 0 else (genes - 2) * (spread / (genes - 1)) / distance


@dataclass
class NegativeBinomialCounts:
    """Log likelihoods, without the terms that all classes share."""

    totals: Floats
    dispersions: Floats

    def __call__(self, counts: Floats, sizes: Floats, effects: Floats) -> Floats:
        counts = np.ascontiguousarray(counts)
        costs = _costs(counts, sizes, effects * self.totals, self.dispersions)
        return counts @ np.log(effects).T - costs


@kernel
def _costs(counts: Floats, sizes: Floats, means: Floats, dispersions: Floats) -> Floats:
    """Σ (count + 1/φ) ln(1 + mean · φ) for each sample and class; `means` are for a size of 1."""
    samples, genes = counts.shape
    costs, logs, weights = np.empty((samples, len(means))), np.empty(genes), np.empty(genes)
    rates, shapes = np.empty(means.shape), np.empty(genes)
    for gene in range(genes):
        dispersion = max(dispersions[gene], _POISSON)
        for label in range(len(means)):
            rates[label, gene] = means[label, gene] * dispersion
        shapes[gene] = 1 / dispersion
    for sample in range(samples):
        size = sizes[sample]
        for gene in range(genes):
            weights[gene] = counts[sample, gene] + shapes[gene]
        for label in range(len(means)):
            for gene in range(genes):
                logs[gene] = log_one_plus(size * rates[label, gene])
            costs[sample, label] = np.dot(weights, logs)
    return costs
