"""DESeq2's median-of-ratios size factors (Anders and Huber 2010), frozen for new samples."""

import math
from typing import Literal

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.compiled import kernel
from seqplan_workers.numerics.elementary import log
from seqplan_workers.transforms.counts import EMPTY_LIBRARY, by_sample
from seqplan_workers.transforms.order_statistics import keep_positive, neighbours_at, scratch_for

SizeFactorType = Literal["ratio", "poscounts"]

EVERY_GENE_HAS_A_ZERO = "every gene has a zero, so size factors are poscounts"
NO_USABLE_GENE = "a sample had no reads in the reference genes, so its total set its size factor"


class SizeFactors:
    """The training samples' factors, and the reference profile that new samples are set against.

    Every training sample must have some reads; `expressed` are the genes that have any.
    """

    def __init__(
        self, counts: Floats, totals: Floats, expressed: Indices, kind: SizeFactorType
    ) -> None:
        self.fallbacks: tuple[str, ...] = ()
        self.genes = np.flatnonzero(counts.min(axis=0)) if kind == "ratio" else expressed
        if len(self.genes) == 0:
            self.genes, kind, self.fallbacks = expressed, "poscounts", (EVERY_GENE_HAS_A_ZERO,)
        reference_counts = by_sample(counts, self.genes)
        self.geometric_means = np.exp(_sums_of_logs(reference_counts) / len(counts))
        medians = median_ratios(reference_counts, self.geometric_means)
        self.constant = geometric_mean(medians) if kind == "poscounts" else 1.0
        self.training = medians / self.constant
        self._reads_per_unit = geometric_mean(totals / self.training)

    def of(self, counts: Floats) -> tuple[Floats, tuple[str, ...]]:
        """Return the factors of new samples, and the fallbacks that they needed."""
        factors = median_ratios(by_sample(counts, self.genes), self.geometric_means)
        factors /= self.constant
        unknown = np.isnan(factors)
        if not unknown.any():
            return factors, ()
        totals = counts[unknown].sum(axis=1)
        factors[unknown] = np.where(totals > 0, totals / self._reads_per_unit, 1.0)
        return factors, tuple(NO_USABLE_GENE if total else EMPTY_LIBRARY for total in totals)


def geometric_mean(values: Floats) -> float:
    return math.exp(np.log(values).mean())


@kernel
def _sums_of_logs(counts: Floats) -> Floats:
    """Sum the logs of each gene's positive counts."""
    sums = np.zeros(counts.shape[1])
    for sample in range(len(counts)):
        row = counts[sample]
        for gene in range(len(row)):
            sums[gene] += log(row[gene] if row[gene] > 0 else 1.0)
    return sums


@kernel
def median_ratios(counts: Floats, reference: Floats) -> Floats:
    """The median, on the log scale, of each sample's positive ratios; NaN if it has none."""
    medians, ratios = np.empty(len(counts)), np.empty(len(reference))
    scratch = scratch_for(len(reference))
    for sample in range(len(counts)):
        row = counts[sample]
        for gene in range(len(row)):
            ratios[gene] = row[gene] / reference[gene]
        positive = keep_positive(ratios)
        if len(positive) == 0:
            medians[sample] = math.nan
        else:
            middle, following = neighbours_at((len(positive) + 1) // 2, positive, scratch)
            medians[sample] = middle if len(positive) % 2 else math.sqrt(middle * following)
    return medians
