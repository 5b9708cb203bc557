"""edgeR's log-CPM, with library sizes corrected by the trimmed mean of M values."""

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.compiled import kernel
from seqplan_workers.transforms.base import FrozenTransform
from seqplan_workers.transforms.cellwise import shifted_log
from seqplan_workers.transforms.counts import (
    EMPTY_LIBRARY,
    CountTransform,
    by_sample,
    genes_with_reads,
    pick,
)
from seqplan_workers.transforms.order_statistics import keep_positive, neighbours_at, scratch_for
from seqplan_workers.transforms.size_factors import geometric_mean
from seqplan_workers.transforms.trimmed_mean import trimmed_mean_factors

NO_GENE_KEPT = "TMM kept no gene of a sample, so its total stood uncorrected"
_PRIOR_COUNT = 2


class Tmm(CountTransform):
    """log₂ counts per million after TMM, which stops a few abundant genes from skewing the rest."""

    name = "tmm"
    title = "TMM log-CPM"
    citation = (
        "Robinson MD, Oshlack A (2010). A scaling normalization method for differential "
        "expression analysis of RNA-seq data. Genome Biology 11:R25."
    )

    def fit_sequenced(self, counts: Floats, totals: Floats) -> FrozenTransform:
        return FrozenTmm(counts, totals)


class FrozenTmm(FrozenTransform):
    """Every sample, old or new, is compared with one reference among the training samples."""

    def __init__(self, counts: Floats, totals: Floats) -> None:
        self.reference = _choose_reference(by_sample(counts, genes_with_reads(counts)), totals)
        self._genes = np.flatnonzero(counts[self.reference])
        self._reference_counts = counts[self.reference, self._genes]
        self._reference_total = totals[self.reference]
        raw = self.raw_factors(counts, totals)
        self.constant = geometric_mean(raw)
        self.factors = raw / self.constant
        self.mean_size = (totals * self.factors).mean()
        self.training = self._log_cpm(counts, totals * self.factors)

    def apply(self, counts: Floats, genes: Indices) -> Floats:
        totals = counts.sum(axis=1, dtype=np.float64)
        sizes = totals * self.raw_factors(counts, totals) / self.constant
        if not totals.all():
            self.record(EMPTY_LIBRARY)
            sizes[totals == 0] = self.mean_size
        return self._log_cpm(pick(counts, genes), sizes)

    def raw_factors(self, counts: Floats, totals: Floats) -> Floats:
        factors = trimmed_mean_factors(
            by_sample(counts, self._genes), totals, self._reference_counts, self._reference_total
        )
        unknown = np.isnan(factors)
        if totals[unknown].any():
            self.record(NO_GENE_KEPT)
        factors[unknown] = 1
        return factors

    def _log_cpm(self, counts: Floats, sizes: Floats) -> Floats:
        """log₂(10⁶ (count + prior) / (size + 2 prior)), with a prior in proportion to the size."""
        prior_share = _PRIOR_COUNT / self.mean_size
        million = 1e6 / (1 + 2 * prior_share)
        return shifted_log(counts, million / sizes, np.full(len(sizes), million * prior_share))


def _choose_reference(counts: Floats, totals: Floats) -> int:
    """The sample whose upper quartile, as a share of its total, is nearest to the mean."""
    shares = _upper_quartiles(counts) / totals
    if np.median(shares) < 1e-20:
        return int(np.sqrt(counts).sum(axis=1).argmax())
    # Two samples tie but for rounding, so the mean is taken in extended precision, as R does.
    return int(np.abs(shares - float(shares.mean(dtype=np.longdouble))).argmin())


@kernel
def _upper_quartiles(counts: Floats) -> Floats:
    samples, genes = counts.shape
    quartiles, row, scratch = np.empty(samples), np.empty(genes), scratch_for(genes)
    below, fraction = int(0.75 * (genes - 1)), 0.75 * (genes - 1) % 1
    for sample in range(samples):
        for gene in range(genes):
            row[gene] = counts[sample, gene]
        positive = keep_positive(row)
        rank = below + 1 - (genes - len(positive))
        low, high = neighbours_at(max(rank, 1), positive, scratch)
        if rank < 1:
            low, high = 0.0, low if rank == 0 else 0.0
        quartiles[sample] = (1 - fraction) * low + fraction * high
    return quartiles
