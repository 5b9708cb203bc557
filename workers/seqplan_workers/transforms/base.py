"""What a transform is."""

from abc import ABC, abstractmethod
from typing import ClassVar

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.settings import Part


class FrozenTransform(ABC):
    """A transform fitted on training samples. A sample's values depend on no other new sample."""

    training: Floats  # the training samples, transformed: samples × all genes
    # What was done instead of the usual method, in a few words. `apply` may add to it.
    fallbacks: tuple[str, ...] = ()

    def record(self, *fallbacks: str) -> None:
        self.fallbacks = tuple(dict.fromkeys((*self.fallbacks, *fallbacks)))

    @abstractmethod
    def apply(self, counts: Floats, genes: Indices) -> Floats:
        """Take whole new samples, and return samples × the given genes, transformed."""


class Transform(Part):
    """A way to make counts comparable between samples. It never sees the labels."""

    needs_whole_counts: ClassVar[bool] = True
    working_copies: ClassVar[int] = 1  # of the counts, that fitting makes besides its result
    takes_samples_singly: ClassVar[bool] = False  # fallbacks aside, no sample affects another

    @abstractmethod
    def fit(self, counts: Floats) -> FrozenTransform:
        """Fit to whole training samples, or raise FitError."""
