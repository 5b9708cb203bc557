"""No selection."""

import numpy as np

from seqplan_workers.arrays import Indices
from seqplan_workers.samples import Samples
from seqplan_workers.selections.base import Selection


class Everything(Selection):
    """Give the classifier every gene."""

    name = "none"
    title = "all genes"
    takes_features = False

    def choose(self, training: Samples, features: int, markers: Indices | None) -> Indices:
        return np.arange(training.genes)
