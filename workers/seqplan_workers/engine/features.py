"""The chosen genes, in the form that a classifier takes them."""

from collections.abc import Callable
from functools import cached_property
from typing import cast

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.classifiers.base import Classifier, Predictor, Training
from seqplan_workers.classifiers.linear_score import LinearScore
from seqplan_workers.classifiers.odds import class_means, with_class_0
from seqplan_workers.engine.scaling import Scaling
from seqplan_workers.engine.unread import UnreadCells
from seqplan_workers.samples import ALL_ROWS, HeldSamples, Samples
from seqplan_workers.transforms.counts import pick

_LEAST_GAP = 1e-9


def form_of(classifier: Classifier) -> tuple[bool, bool, bool]:
    """Whether a classifier takes genes scaled, as whole counts, and in either memory order."""
    whole = classifier.needs_whole_counts
    return classifier.needs_scaling, whole, whole or isinstance(classifier, LinearScore)


class Features:
    """One set of genes of one training set, with what must be done to new samples to match."""

    def __init__(self, samples: Samples, genes: Indices, classifier: Classifier) -> None:
        self.genes = genes
        self._samples = samples
        scaled, self.whole, self._either_order = form_of(classifier)
        self._linear = isinstance(classifier, LinearScore)
        self._scaling: Scaling | None = None
        if scaled:
            values = samples.values(self.columns)
            self._scaling = Scaling(values)
            self._values = self.arranged(values)

    @property
    def classes(self) -> int:
        return self._samples.classes

    @property
    def columns(self) -> Indices | None:
        """The genes to read from a sample, or None for all."""
        return None if self.whole or len(self.genes) == self._samples.genes else self.genes

    def arranged(self, values: Floats) -> Floats:
        """Turn samples × `columns` into the classifier's input."""
        if self._scaling:
            return self._scaling.apply(values)
        return values if self._either_order else np.asfortranarray(values)

    def read(self, samples: Samples, rows: slice = ALL_ROWS) -> Floats:
        """Return some new samples as the predictor's input."""
        if self._linear and isinstance(samples, HeldSamples):
            return _unread(samples.pool.by_sample, samples.members[rows], self.genes)
        return self.among(samples.values(self.columns, rows), None)

    def among(self, values: Floats, places: Indices | None) -> Floats:
        """The same from a matrix whose columns at `places`, or all of them, are `columns`."""
        if self._linear:
            places = np.arange(values.shape[1]) if places is None else places
            return _unread(np.ascontiguousarray(values, np.float64), np.arange(len(values)), places)
        return self.arranged(values if places is None else pick(values, places))

    def training(self, balanced: bool, key: int) -> Training:
        samples = self._samples
        return Training(self._values, samples.labels, balanced, key, self.genes, samples.groups)

    def fit(self, classifier: Classifier, balanced: bool, key: int) -> Predictor:
        if isinstance(classifier, LinearScore) and isinstance(self._samples, HeldSamples):
            return classifier.fit_in_place(self._samples, self.genes)
        return classifier.fit(self.training(balanced, key))

    def unit(self, classifier: Classifier, log_odds: Callable[[Floats], Floats]) -> float:
        """The mean gap between two training classes' log odds, which makes fits comparable."""
        if isinstance(classifier, LinearScore):  # all of its fits aim at the same scores
            return 1.0
        means = with_class_0(class_means(log_odds(self._values), self._samples.labels))
        gap = 2 * float(np.trace(means) - means.sum() / len(means)) / (len(means) - 1)
        return gap if gap > _LEAST_GAP else 1.0

    @cached_property
    def _values(self) -> Floats:
        return self.arranged(self._samples.values(self.columns))


def _unread(matrix: Floats, rows: Indices, genes: Indices) -> Floats:
    return cast(Floats, UnreadCells(matrix, rows, genes))  # all that a `Hyperplane` asks of values
