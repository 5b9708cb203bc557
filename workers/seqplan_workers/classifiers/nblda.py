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
        return NegativeBinomial(totals, np.where(dispersions > self.epsilon, dispersions, 0.0))

    def shrinkage(self, moments: Floats) -> float:
        """The weight of the target: Yu, Huber and Vitek (2013), Bioinformatics 29:1275."""
        if self.delta is not None:
            return self.delta
        distance = np.sum((moments - self.target) ** 2)
        if len(moments) < 3 or distance == 0:
            return 0.0
        return float((len(moments) - 2) * moments.var(ddof=1) / distance)


def moment_dispersions(counts: Floats) -> Floats:
    """(variance - mean) / mean² of the pooled counts, not normalised, and at least 0."""
    samples, means = len(counts), counts.mean(axis=0)
    variances = (np.einsum("ij,ij->j", counts, counts) - samples * means**2) / (samples - 1)
    return np.maximum(variances - means, 0) / np.where(means > 0, means**2, 1)


@dataclass
class NegativeBinomial:
    """Log likelihoods, without the terms that both classes share."""

    totals: Floats
    dispersions: Floats

    def __call__(self, counts: Floats, sizes: Floats, effects: Floats) -> Floats:
        counts, dispersions = np.ascontiguousarray(counts), np.maximum(self.dispersions, _POISSON)
        rates = np.ascontiguousarray(effects * self.totals * dispersions)
        return counts @ np.log(effects).T - _costs(counts, sizes, rates, 1 / dispersions)


@kernel
def _costs(counts: Floats, sizes: Floats, rates: Floats, shapes: Floats) -> Floats:
    """Σ (count + 1/φ) ln(1 + mean · φ) for each sample and class; `rates` is mean · φ / size."""
    samples, genes = counts.shape
    costs, logs, weights = np.empty((samples, 2)), np.empty(genes), np.empty(genes)
    for sample in range(samples):
        size = sizes[sample]
        for gene in range(genes):
            weights[gene] = counts[sample, gene] + shapes[gene]
        for label in range(2):
            for gene in range(genes):
                logs[gene] = log_one_plus(size * rates[label, gene])
            costs[sample, label] = np.dot(weights, logs)
    return costs
