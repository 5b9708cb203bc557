"""DESeq2's regularised logarithm."""

import math
from statistics import NormalDist

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.compiled import kernel
from seqplan_workers.transforms.base import FrozenTransform
from seqplan_workers.transforms.counts import by_gene
from seqplan_workers.transforms.deseq import DeseqTransform, FrozenDeseq
from seqplan_workers.transforms.order_statistics import scratch_for, value_at
from seqplan_workers.transforms.shrinkage import PLAIN_STEPS, shrink_new, shrink_training

UNSETTLED = "rlog reached DESeq2's limit of steps, so some values are rough (vst has no such limit)"
DAMPED_STEPS = "rlog overshot an outlying count, so damped steps finished that fit"


class Rlog(DeseqTransform):
    """DESeq2's regularised log₂, which shrinks each count towards its gene's mean."""

    name = "rlog"
    title = "rlog"
    working_copies = 5

    def fit_sequenced(self, counts: Floats, totals: Floats) -> FrozenTransform:
        return _FrozenRlog(self, counts, totals)


class _FrozenRlog(FrozenDeseq):
    """A gene without training reads is 0 in every sample."""

    def fit_training(self, counts: Floats, gene_counts: Floats) -> Floats:
        sizes, means = self.sizes.training, self.base_means
        self._alphas = self.trend.at(means)
        self.prior_variance = prior_variance(gene_counts, sizes, means, self._alphas)
        values = np.zeros(counts.shape[::-1])
        self.intercepts, steps = shrink_training(
            gene_counts,
            np.log(sizes),
            means,
            self._alphas,
            self.prior_variance,
            values,
            self.with_reads,
        )
        self._record_steps(steps)
        self._places = np.full(counts.shape[1], -1)
        self._places[self.with_reads] = np.arange(len(self.with_reads))
        return values.T

    def apply(self, counts: Floats, genes: Indices) -> Floats:
        rows = np.flatnonzero(self._places[genes] >= 0)
        places = self._places[genes[rows]]
        values = np.zeros((len(genes), len(counts)))
        steps = shrink_new(
            by_gene(counts, genes[rows]),
            np.log(self.sizes_of(counts)),
            self.intercepts[places],
            self._alphas[places],
            self.prior_variance,
            values,
            rows,
        )
        self._record_steps(steps)
        return values.T

    def _record_steps(self, steps: int) -> None:
        if steps >= PLAIN_STEPS:
            self.record(UNSETTLED)
        if steps > PLAIN_STEPS:
            self.record(DAMPED_STEPS)


def prior_variance(counts: Floats, sizes: Floats, means: Floats, alphas: Floats) -> float:
    """The variance of the normal whose 95% range is that of the weighted log₂ fold changes.

    `counts` is genes × samples. The fold changes are ranked as ratios, so only two need a log.
    """
    weights = 1 / (1 / means + alphas)
    cell_weights = np.repeat(weights / weights.mean(), len(sizes))
    folds, scratch = np.empty(counts.size), scratch_for(counts.size)
    _fill_folds(folds.reshape(counts.shape), counts, sizes, means)
    fraction, rank = math.modf(1 + 0.95 * (counts.size - 1))
    low, high = (math.log2(value_at(r, folds, cell_weights, scratch)) for r in (rank, rank + 1))
    return (((1 - fraction) * low + fraction * high) / NormalDist().inv_cdf(0.975)) ** 2


@kernel
def _fill_folds(folds: Floats, counts: Floats, sizes: Floats, means: Floats) -> None:
    """How many times larger or smaller than its gene's mean each count is, after adding 0.5."""
    for gene in range(len(counts)):
        row, out, mean = counts[gene], folds[gene], means[gene] + 0.5
        for i in range(len(sizes)):
            value = row[i] / sizes[i] + 0.5
            out[i] = max(value, mean) / min(value, mean)
