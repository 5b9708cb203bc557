"""A pipeline's answers on the test samples."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.metrics.roc import Roc, roc_of


class Confusion(NamedTuple):
    """The test samples, counted by their class and by the answer that they got."""

    true_positives: int
    false_positives: int
    positives: int
    negatives: int


class Predictions:
    """The truth beside the answers, with the work that several metrics share done once."""

    def __init__(self, truth: Labels, classes: Labels, probabilities: Floats | None) -> None:
        self.truth = truth
        self.classes = classes
        self.probabilities = probabilities  # of class 1; None if no metric needs them

    @property
    def scores(self) -> Floats:
        """The probabilities, for a metric that declares that it needs them."""
        if self.probabilities is None:
            raise ValueError("this metric needs class probabilities")
        return self.probabilities

    @cached_property
    def confusion(self) -> Confusion:
        positives = int(np.count_nonzero(self.truth))
        found = int(np.count_nonzero(self.truth & self.classes))
        false_alarms = int(np.count_nonzero(self.classes)) - found
        return Confusion(found, false_alarms, positives, len(self.truth) - positives)

    @cached_property
    def roc(self) -> Roc:
        return roc_of(self.truth, self.scores)
