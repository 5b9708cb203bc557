"""A pipeline's answers on the test samples."""

from functools import cached_property
from typing import Self

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Labels, as_labels
from seqplan_workers.compiled import kernel
from seqplan_workers.metrics.roc import Roc, roc_of
from seqplan_workers.numerics.leaders import leaders


class Predictions:
    """The truth beside the answers, with the work that several metrics share done once."""

    def __init__(
        self, truth: Labels, classes: Labels, probabilities: Floats | None, class_count: int = 2
    ) -> None:
        self.truth = as_labels(truth)
        self.classes = as_labels(classes)
        self.probabilities = probabilities  # sample × class; None if no metric needs them
        self.class_count = class_count if probabilities is None else probabilities.shape[1]
        self.confusion = np.zeros((self.class_count,) * 2, np.int64)  # true × called class
        _tally(self.truth, self.classes, self.confusion)

    @classmethod
    def of(cls, truth: Labels, probabilities: Floats) -> Self:
        """Call each sample its most probable class."""
        return cls(truth, leaders(probabilities), probabilities)

    @property
    def positive_classes(self) -> range:
        """Those that are set against the rest in turn: class 1 of two, or else every class."""
        return range(self.class_count == 2, self.class_count)

    def probability_of(self, label: int) -> Floats:
        """For a metric that declares that it needs probabilities."""
        if self.probabilities is None:
            raise ValueError("this metric needs class probabilities")
        return self.probabilities[:, label]

    @property
    def scores(self) -> Floats:
        """The probability of class 1, which is all that there is to know of two classes."""
        return self.probability_of(1)

    @cached_property
    def rocs(self) -> list[Roc]:
        """The curve of each of `positive_classes`."""
        return [roc_of(self.truth == k, self.probability_of(k)) for k in self.positive_classes]

    @property
    def roc(self) -> Roc:
        """The one curve of two classes."""
        [curve] = self.rocs
        return curve


@kernel
def _tally(truth: Labels, called: Labels, table: Indices) -> None:
    if len(table) > 2:
        for sample in range(len(truth)):
            table[truth[sample], called[sample]] += 1
        return
    positives = alarms = found = 0  # sums vectorise, unlike the scattered additions above
    for sample in range(len(truth)):
        positives += truth[sample]
        alarms += called[sample]
        found += truth[sample] & called[sample]
    table[0, 0], table[0, 1] = len(truth) - positives - alarms + found, alarms - found
    table[1, 0], table[1, 1] = positives - found, found
