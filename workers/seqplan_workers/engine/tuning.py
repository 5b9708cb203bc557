"""Choosing a classifier's settings by cross-validation."""

from collections.abc import Sequence

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Labels
from seqplan_workers.classifiers.base import Classifier
from seqplan_workers.classifiers.folds import stratified_folds
from seqplan_workers.engine.features import Features
from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.errors import FitError
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.samples import ALL_ROWS, Samples


class Tuner:
    """Cross-validation on one transformed training set.

    Genes are chosen and scaled again inside each fold. The transform is not refitted: it never
    sees labels, so it cannot favour a candidate.
    `screened` are the same samples, as the selection sees them.
    """

    def __init__(
        self, samples: Samples, screened: Samples, markers: Indices | None, key: int
    ) -> None:
        self._samples = samples
        self._matrix = samples.values()
        self._screened = self._matrix if screened is samples else screened.values()
        self._markers = markers
        self._key = key
        self._chosen: dict[tuple[object, ...], Indices] = {}

    def best(self, analysis: PipelineSettings, grid: Sequence[Classifier]) -> Classifier:
        """Return the candidate with the least held-out loss, the first on a tie."""
        labels, groups = self._samples.labels, self._samples.groups
        fold_of = stratified_folds(labels, analysis.folds, derive_key(self._key, "folds"), groups)
        if fold_of.max() == 0:
            raise FitError("a class has too few groups to tune by cross-validation")
        losses = np.empty((len(grid), len(labels)))
        for fold in range(fold_of.max() + 1):
            losses[:, fold_of == fold] = self._losses(analysis, grid, fold, fold_of == fold)
        weights = np.ones(len(labels), dtype=np.int64)
        if analysis.class_weight == "balanced":
            # Whole numbers, so that ties are exact: each sample weighs the other class's size.
            weights = np.where(labels, np.count_nonzero(~labels), np.count_nonzero(labels))
        return grid[int(np.argmin(losses @ weights))]

    def _losses(
        self, analysis: PipelineSettings, grid: Sequence[Classifier], fold: int, held_out: Labels
    ) -> Floats:
        kept = _Subset(self._samples, self._matrix, ~held_out)
        choice = (analysis.selection, analysis.features, analysis.folds, fold)
        if choice not in self._chosen:
            seen = _Subset(self._samples, self._screened, ~held_out)
            self._chosen[choice] = analysis.selection.choose(seen, analysis.features, self._markers)
        features = Features(kept, self._chosen[choice], analysis.classifier)
        balanced = analysis.class_weight == "balanced"
        training = features.training(balanced, derive_key(self._key, "fold", fold))
        new = _Subset(self._samples, self._matrix, held_out)
        values = features.arranged(new.values(features.columns))
        return analysis.classifier.losses(grid, training, values, new.labels)


class _Subset(Samples):
    def __init__(self, samples: Samples, matrix: Floats, members: Labels) -> None:
        self._matrix = matrix
        self._members = np.flatnonzero(members)
        self.labels = samples.labels[members]
        self.genes = samples.genes
        self.groups = None if samples.groups is None else samples.groups[members]

    def values(self, genes: Indices | None = None, rows: slice = ALL_ROWS) -> Floats:
        return (self._matrix if genes is None else self._matrix[:, genes])[self._members[rows]]
