"""A fitted transform as plain numbers, where those hold no sample's counts."""

from typing import Literal, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.engine.transforming import FittedTransform
from seqplan_workers.settings import Settings
from seqplan_workers.transforms.counts import by_sample
from seqplan_workers.transforms.log_cpm import FrozenLogCpm, log_cpm
from seqplan_workers.transforms.size_factors import median_ratios
from seqplan_workers.transforms.trend import Trend
from seqplan_workers.transforms.vst import FrozenVst, stabilise


class Normalisation(Settings):
    """How counts become the values that are weighed."""

    method: Literal["none", "log-cpm", "vst"] | None
    """Null if it cannot be written down."""
    genes: list[str]
    """Those with any read in training. A sample's library is its reads in these, and no others."""
    shares: list[NonNegativeFloat]
    """Each one's mean share of a library, which stands in for it where a table lacks it."""
    reference: list[NonNegativeFloat] | None = None
    """For `vst`: the counts that size factors are measured against, or 0 for a gene not used."""
    trend: tuple[PositiveFloat, NonNegativeFloat] | None = None
    """For `vst`: a and b of the dispersion a + b / mean."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len(set(self.genes)) < len(self.genes):
            raise ValueError("names a gene twice")
        if len(self.shares) != len(self.genes) or not any(self.shares):
            raise ValueError("needs a share for each gene")
        if self.method == "vst" and not (
            self.trend and len(self.reference or ()) == len(self.genes)
        ):
            raise ValueError("needs a trend, and a reference count for each gene")
        return self

    @classmethod
    def of(cls, transform: FittedTransform | None, genes: list[str], shares: list[float]) -> Self:
        frozen = transform and transform.frozen
        if isinstance(frozen, FrozenVst):
            reference = np.zeros(len(genes))
            reference[frozen.sizes.genes] = frozen.sizes.geometric_means * frozen.sizes.constant
            numbers = {"reference": reference.tolist(), "trend": frozen.trend}
            return cls.model_validate({"method": "vst", "genes": genes, "shares": shares} | numbers)
        if isinstance(frozen, FrozenLogCpm):
            return cls(method="log-cpm", genes=genes, shares=shares)
        return cls(method=None if frozen else "none", genes=genes, shares=shares)

    def apply(self, counts: Floats, chosen: Indices) -> Floats:
        """Take samples × `genes`, and return samples × the chosen ones."""
        values = by_sample(counts, chosen)
        if self.method == "log-cpm":
            return log_cpm(values, counts.sum(axis=1))
        if self.reference and self.trend:
            return stabilise(values, _size_factors(counts, self.reference), Trend(*self.trend))
        return values


def mean_shares(counts: Floats) -> Floats:
    """Each gene's share of a library, averaged over the samples."""
    return (1 / np.maximum(counts.sum(axis=1), 1)) @ counts / len(counts)


def _size_factors(counts: Floats, reference: list[float]) -> Floats:
    """A sample with no read in the reference's genes gets 1, and is flagged anyway."""
    typical = np.array(reference)
    used = np.flatnonzero(typical)
    return np.nan_to_num(median_ratios(by_sample(counts, used), typical[used]), nan=1.0)
