"""The genes that have enough reads to be measured."""

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.samples import Samples
from seqplan_workers.selections.base import Selection
from seqplan_workers.selections.scores import highest

_ENOUGH_READS = 10
_FEWEST_GENES = 100


class Expressed(Selection):
    """Take every gene that averages at least 10 reads in the training samples.

    If fewer than 100 do, it takes the 100 with the most reads.
    """

    name = "expressed"
    title = "all expressed genes"
    needs_counts = True
    takes_features = False

    def choose(self, training: Samples, features: int, markers: Indices | None) -> Indices:
        return expressed(training.held.mean_reads)


def expressed(mean_reads: Floats) -> Indices:
    genes = np.flatnonzero(mean_reads >= _ENOUGH_READS)
    return genes if len(genes) >= _FEWEST_GENES else highest(mean_reads, _FEWEST_GENES)
