"""The genes that truly differ."""

import numpy as np

from seqplan_workers.arrays import Indices
from seqplan_workers.errors import FitError
from seqplan_workers.samples import Samples
from seqplan_workers.selections.base import Selection


class Markers(Selection):
    """Take genes that truly differ between the classes, which only a simulation can know.

    It takes the first `features` of them, or all if there are fewer.
    """

    name = "markers"
    title = "true markers"
    needs_markers = True

    def choose(self, training: Samples, features: int, markers: Indices | None) -> Indices:
        if markers is None or len(markers) == 0:
            raise FitError("the replicate has no true marker")
        return np.sort(markers[:features])
