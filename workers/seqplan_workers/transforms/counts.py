"""What the transforms of counts share: empty libraries, and input in either memory order."""

from abc import abstractmethod

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.errors import FitError
from seqplan_workers.samples import cells
from seqplan_workers.transforms.base import FrozenTransform, Transform

EMPTY_LIBRARY = "a sample without reads was given a typical depth"


class CountTransform(Transform):
    """A transform that corrects for depth. Training samples without reads take no part in it."""

    def fit(self, counts: Floats) -> FrozenTransform:
        counts = np.asarray(counts, dtype=np.float64)
        totals = counts.sum(axis=1)
        sequenced = totals > 0
        if not sequenced.any():
            raise FitError("no training sample has any reads")
        if sequenced.all():
            return self.fit_sequenced(counts, totals)
        frozen = self.fit_sequenced(counts[sequenced], totals[sequenced])
        training = np.empty(counts.shape)
        training[sequenced] = frozen.training
        training[~sequenced] = frozen.apply(counts[~sequenced], np.arange(counts.shape[1]))
        frozen.training = training
        return frozen

    @abstractmethod
    def fit_sequenced(self, counts: Floats, totals: Floats) -> FrozenTransform:
        """Fit to samples whose totals are all positive."""


def pick(counts: Floats, genes: Indices) -> Floats:
    """Copy some genes' columns, keeping the memory order."""
    return cells(counts, np.arange(len(counts)), genes)


def by_sample(counts: Floats, genes: Indices) -> Floats:
    """Return samples × the given genes, with each sample's counts side by side."""
    return np.ascontiguousarray(pick(counts, genes))


def by_gene(counts: Floats, genes: Indices) -> Floats:
    """Return the given genes × samples, with each gene's counts side by side."""
    return np.ascontiguousarray(pick(counts, genes).T)


def genes_with_reads(counts: Floats) -> Indices:
    return np.flatnonzero(counts.max(axis=0))
