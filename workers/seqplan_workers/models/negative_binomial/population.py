"""The truth behind one replicate, and the depths at which it is sequenced."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.compiled import kernel
from seqplan_workers.numerics.draws import gammas, normals, uniforms
from seqplan_workers.numerics.elementary import exps
from seqplan_workers.numerics.keys import derive_key

FIRST = np.zeros(1, dtype=np.int64)  # the address of a number drawn once per gene or per sample
_POISSON_DISPERSION = 1e-14  # a gamma this narrow is 1 to seven digits


def sample_numbers(labels: Indices, classes: int, positions: Indices, fresh: bool) -> Indices:
    """Address samples by their place in their class, so that a larger study holds a smaller one.

    `fresh` samples are those drawn to test on, besides the study's own.
    """
    return (2 * positions + fresh) * classes + labels


@dataclass(frozen=True)
class Population:
    """Gamma-distributed expression in each class, which sequencing makes negative binomial."""

    key: int
    means: Floats  # class × gene
    dispersions: Floats  # by gene
    markers: Indices
    # Score × gene: the SD, signed, of the log expression that follows each score of a sample.
    loadings: Floats | None = None

    @cached_property
    def totals(self) -> Floats:
        """Each class's expected sum over all genes, added in order to agree between CPUs."""
        return self.means.cumsum(axis=1)[:, -1]

    def labels_of(self, samples: Indices) -> Indices:
        return samples % len(self.means)

    def expression(self, samples: Indices, genes: Indices) -> Floats:
        """Return each cell's expected count at a depth of 1."""
        shapes = 1 / np.maximum(self.dispersions[genes], _POISSON_DISPERSION)
        values = gammas(derive_key(self.key, "expression"), samples, genes, shapes)
        _scale_by_class(values, self.labels_of(samples), self.means.take(genes, axis=1) / shapes)
        if self.loadings is not None:
            columns = np.flatnonzero(self.loadings[:, genes].any(axis=0))
            scores = normals(derive_key(self.key, "score"), samples, np.arange(len(self.loadings)))
            for score, loadings in zip(scores.T, self.loadings[:, genes[columns]], strict=True):
                values[:, columns] *= _lognormal(score[:, None], loadings)
        return values


class Depth(NamedTuple):
    """Uniform between two ends, times a log-normal of mean 1."""

    low: float
    high: float
    log_sd: float = 0.0
    in_reads: bool = True  # or else as a multiple of the population's means

    def of(self, population: Population, samples: Indices) -> Floats:
        """Return, as a column, what each sample's expression is multiplied by."""
        places = uniforms(derive_key(population.key, "depth"), samples, FIRST)
        depths = self.low + (self.high - self.low) * places
        if self.log_sd:
            spread = normals(derive_key(population.key, "depth spread"), samples, FIRST)
            depths *= _lognormal(spread, self.log_sd)
        return (
            depths / population.totals[population.labels_of(samples), None]
            if self.in_reads
            else depths
        )


@kernel
def _scale_by_class(values: Floats, labels: Indices, scales: Floats) -> None:
    for sample in range(len(values)):
        row, scale = values[sample], scales[labels[sample]]
        for gene in range(len(row)):
            row[gene] *= scale[gene]


def _lognormal(standard: Floats, sd: Floats | float) -> Floats:
    return exps(standard * sd - sd * sd / 2)
