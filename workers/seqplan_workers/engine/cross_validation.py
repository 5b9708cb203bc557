"""Cross-validation within the training samples: to tune a classifier, and to calibrate one."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Mask
from seqplan_workers.classifiers.base import Classifier
from seqplan_workers.classifiers.folds import stratified_folds
from seqplan_workers.classifiers.odds import whole_weights
from seqplan_workers.engine.features import Features
from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.errors import FitError
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.samples import HeldSamples, Samples

_CALIBRATION_FOLDS = 5


class CrossValidation:
    """The folds of one transformed training set.

    Genes are chosen and scaled again inside each fold. The transform is not refitted, nor are
    reads counted again: neither sees labels, so they cannot flatter a fit.
    `screened` are the same samples, as the selection sees them.
    """

    def __init__(
        self, samples: Samples, screened: Samples, markers: Indices | None, key: int
    ) -> None:
        self._samples = samples.held
        self._screened = screened.held
        self._markers = markers
        self._key = key
        self._folds: dict[int, list[tuple[Mask, Samples]]] = {}
        self._chosen: dict[Hashable, Indices] = {}

    def best(self, pipeline: PipelineSettings, grid: Sequence[Classifier]) -> Classifier:
        """Return the candidate with the least held-out loss, the first on a tie."""
        if not self._divided(pipeline.folds):
            raise FitError("a class has too few groups to tune by cross-validation")
        labels = self._samples.labels
        losses = np.empty((len(grid), len(labels)))
        for held_out, features, new, key in self._splits(pipeline, pipeline.folds):
            training = features.training(pipeline.balanced, key)
            losses[:, held_out] = pipeline.classifier.losses(grid, training, new, labels[held_out])
        weights = whole_weights(labels, pipeline.balanced)[labels]
        return grid[int(np.argmin(losses @ weights))]

    def scores(self, pipeline: PipelineSettings, classifier: Classifier) -> Floats | None:
        """Give each sample the log odds of a fit that never saw it, in that fit's unit.

        Return None if a class has only one donor.
        """
        if not self._divided(_CALIBRATION_FOLDS):
            return None
        scores = np.empty((len(self._samples.labels), self._samples.classes - 1))
        for held_out, features, new, key in self._splits(pipeline, _CALIBRATION_FOLDS):
            predictor = features.fit(classifier, pipeline.balanced, key)
            scores[held_out] = predictor.log_odds(new) / features.unit(classifier, predictor)
        return scores

    def _splits(
        self, pipeline: PipelineSettings, folds: int
    ) -> Iterator[tuple[Mask, Features, Floats, int]]:
        """Yield who is held out, what the classifier learns from, the held-out values and a key."""
        for fold, (held_out, seen) in enumerate(self._divided(folds)):
            choice = (pipeline.selection, pipeline.features, seen)
            if choice not in self._chosen:
                genes = pipeline.selection.choose(seen, pipeline.features, self._markers)
                self._chosen[choice] = genes
            kept = seen if self._screened is self._samples else _Subset(self._samples, ~held_out)
            features = Features(kept, self._chosen[choice], pipeline.classifier)
            new = features.read(_Subset(self._samples, held_out))
            yield held_out, features, new, derive_key(self._key, "fold", fold)

    def _divided(self, folds: int) -> list[tuple[Mask, Samples]]:
        """For each fold, who is held out and the rest as the selection sees them."""
        if folds not in self._folds:
            labels, groups = self._samples.labels, self._samples.groups
            fold_of = stratified_folds(labels, folds, derive_key(self._key, "folds"), groups)
            self._folds[folds] = [
                (fold_of == fold, _Subset(self._screened, fold_of != fold))
                for fold in range(fold_of.max() + 1)
                if fold_of.any()
            ]
        return self._folds[folds]


class _Subset(HeldSamples):
    def __init__(self, whole: HeldSamples, kept: Mask) -> None:
        groups = None if whole.groups is None else whole.groups[kept]
        super().__init__(whole.pool, whole.labels[kept], groups, whole.members[kept])
        self._whole = whole

    @cached_property
    def mean_reads(self) -> Floats:
        return self._whole.mean_reads
