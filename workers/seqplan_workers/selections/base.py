"""What a gene selection is."""

from abc import abstractmethod
from typing import ClassVar

from seqplan_workers.arrays import Indices
from seqplan_workers.samples import Samples
from seqplan_workers.settings import Part


class Selection(Part):
    """A way to choose genes from the transformed training samples alone."""

    needs_markers: ClassVar[bool] = False
    needs_counts: ClassVar[bool] = False
    takes_features: ClassVar[bool] = True

    @abstractmethod
    def choose(self, training: Samples, features: int, markers: Indices | None) -> Indices:
        """Return the chosen genes in ascending order. Ties go to the lowest index."""
