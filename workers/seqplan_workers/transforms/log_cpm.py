"""log₂ counts per million, as limma's voom takes it."""

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.transforms.base import FrozenTransform
from seqplan_workers.transforms.cellwise import shifted_log
from seqplan_workers.transforms.counts import EMPTY_LIBRARY, CountTransform, pick


class LogCpm(CountTransform):
    """log₂ counts per million. It corrects for depth alone, and is the quickest."""

    name = "log-cpm"
    title = "log-CPM"
    citation = (
        "Law CW, Chen Y, Shi W, Smyth GK (2014). voom: precision weights unlock linear model "
        "analysis tools for RNA-seq read counts. Genome Biology 15:R29."
    )
    takes_samples_singly = True

    def fit_sequenced(self, counts: Floats, totals: Floats) -> FrozenTransform:
        return FrozenLogCpm(counts, totals)


class FrozenLogCpm(FrozenTransform):
    def __init__(self, counts: Floats, totals: Floats) -> None:
        self.mean_total = totals.mean()
        self.training = log_cpm(counts, totals)

    def apply(self, counts: Floats, genes: Indices) -> Floats:
        totals = counts.sum(axis=1, dtype=np.float64)
        if not totals.all():
            self.record(EMPTY_LIBRARY)
            totals[totals == 0] = self.mean_total
        return log_cpm(pick(counts, genes), totals)


def log_cpm(counts: Floats, totals: Floats) -> Floats:
    """log₂(10⁶ (count + 0.5) / (total + 1))."""
    scales = 1e6 / (totals + 1)
    return shifted_log(counts, scales, 0.5 * scales)
