"""The genes that vary most."""

from seqplan_workers.arrays import Indices
from seqplan_workers.samples import Samples
from seqplan_workers.selections.base import Selection
from seqplan_workers.selections.scores import highest, spreads


class Variance(Selection):
    """Take the genes that vary most between the training samples, whatever their class."""

    name = "variance"
    title = "highest variance"

    def choose(self, training: Samples, features: int, markers: Indices | None) -> Indices:
        return highest(spreads(training), features)
