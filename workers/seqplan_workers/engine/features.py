"""The chosen genes, in the form that a classifier takes them."""

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.classifiers.base import Classifier, Training
from seqplan_workers.engine.scaling import Scaling
from seqplan_workers.samples import Samples


class Features:
    """One set of genes of one training set, with what must be done to new samples to match."""

    def __init__(self, samples: Samples, genes: Indices, classifier: Classifier) -> None:
        self.genes = genes
        self.whole = classifier.needs_whole_counts
        self._either_order = self.whole or classifier.takes_either_order
        self._samples = samples
        values = samples.values(self.columns)
        self._scaling = Scaling(values) if classifier.needs_scaling else None
        self._values = self.arranged(values)

    @property
    def columns(self) -> Indices | None:
        """The genes to read from a sample, or None for all."""
        return None if self.whole or len(self.genes) == self._samples.genes else self.genes

    def arranged(self, values: Floats) -> Floats:
        """Turn samples × `columns` into the classifier's input."""
        if self._scaling:
            return self._scaling.apply(values)
        return values if self._either_order else np.asfortranarray(values)

    def training(self, balanced: bool, key: int) -> Training:
        samples = self._samples
        return Training(self._values, samples.labels, balanced, key, self.genes, samples.groups)
