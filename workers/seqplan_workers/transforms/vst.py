"""DESeq2's variance-stabilising transformation."""

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.transforms.base import FrozenTransform
from seqplan_workers.transforms.cellwise import generalised_log
from seqplan_workers.transforms.counts import pick
from seqplan_workers.transforms.deseq import DeseqTransform, FrozenDeseq
from seqplan_workers.transforms.trend import Trend


class Vst(DeseqTransform):
    """DESeq2's variance-stabilising transformation: like log₂, but calm at low counts."""

    name = "vst"
    title = "VST"

    def fit_sequenced(self, counts: Floats, totals: Floats) -> FrozenTransform:
        return FrozenVst(self, counts, totals)


class FrozenVst(FrozenDeseq):
    def fit_training(self, counts: Floats, gene_counts: Floats) -> Floats:
        return stabilise(counts, self.sizes.training, self.trend)

    def apply(self, counts: Floats, genes: Indices) -> Floats:
        return stabilise(pick(counts, genes), self.sizes_of(counts), self.trend)


def stabilise(counts: Floats, sizes: Floats, trend: Trend) -> Floats:
    """log₂((√(a0 q) + √(1 + a1 + a0 q))² / (4 a0)) for q = count / size, under either trend."""
    shifts = np.full(len(sizes), (1 + trend.a1) / (4 * trend.a0))
    return generalised_log(counts, 0.25 / sizes, shifts)
