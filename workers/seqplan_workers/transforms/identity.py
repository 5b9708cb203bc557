"""No transform."""

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.transforms.base import FrozenTransform, Transform


class Identity(Transform):
    """Use the values as they are."""

    name = "none"
    title = "no transform"
    needs_whole_counts = False

    def fit(self, counts: Floats) -> FrozenTransform:
        return _Unchanged(counts)


class _Unchanged(FrozenTransform):
    def __init__(self, training: Floats) -> None:
        self.training = training

    def apply(self, counts: Floats, genes: Indices) -> Floats:
        return counts[:, genes]
