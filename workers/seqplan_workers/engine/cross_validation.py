"""Cross-validation within the training samples: to tune a classifier, and to calibrate one."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Mask
from seqplan_workers.classifiers.base import Classifier
from seqplan_workers.classifiers.folds import stratified_folds
from seqplan_workers.classifiers.odds import whole_weights
from seqplan_workers.engine.features import Features
from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.errors import FitError
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.numerics.moments import ClassMoments, moments_without_each
from seqplan_workers.samples import HeldSamples, Samples

_CALIBRATION_FOLDS = 5
_WORTH_SHARING = 4  # samples of a class in a fold: the sums of fewer take as much room as they do


class _Fold(NamedTuple):
    held_out: Mask
    seen: Samples  # the others, as the selection sees them
    kept: Samples  # the others, as the classifier does
    left_out: Samples
    key: int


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
        self._folds: dict[int, list[_Fold]] = {}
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
            log_odds = features.fit(classifier, pipeline.balanced, key).unscaled_log_odds
            scores[held_out] = log_odds(new) / features.unit(classifier, log_odds)
        return scores

    def _splits(
        self, pipeline: PipelineSettings, folds: int
    ) -> Iterator[tuple[Mask, Features, Floats, int]]:
        """Yield who is held out, what the classifier learns from, the held-out values and a key."""
        for held_out, seen, kept, left_out, key in self._divided(folds):
            choice = (pipeline.selection, pipeline.features, seen)
            if (genes := self._chosen.get(choice)) is None:
                genes = pipeline.selection.choose(seen, pipeline.features, self._markers)
                self._chosen[choice] = genes
            features = Features(kept, genes, pipeline.classifier)
            yield held_out, features, features.read(left_out), key

    def _divided(self, folds: int) -> list[_Fold]:
        if folds not in self._folds:
            samples = self._samples
            key = derive_key(self._key, "folds")
            fold_of = stratified_folds(samples.labels, folds, key, samples.groups)
            self._folds[folds] = list(self._folds_from(fold_of)) if fold_of.any() else []
        return self._folds[folds]

    def _folds_from(self, fold_of: Indices) -> Iterator[_Fold]:
        samples = self._samples
        kept = _remainders(samples, fold_of)
        seen = kept if self._screened is samples else _remainders(self._screened, fold_of)
        for fold in range(len(kept)):
            held_out, key = fold_of == fold, derive_key(self._key, "fold", fold)
            yield _Fold(held_out, seen[fold], kept[fold], _Subset(samples, held_out), key)


class _Subset(HeldSamples):
    def __init__(self, whole: HeldSamples, kept: Mask) -> None:
        groups = None if whole.groups is None else whole.groups[kept]
        super().__init__(whole.pool, whole.labels[kept], groups, whole.members[kept])
        self._whole = whole

    @cached_property
    def mean_reads(self) -> Floats:
        return self._whole.mean_reads


class _Remainder(_Subset):
    """All samples but one fold's. The first to be asked for its moments works out every fold's."""

    def __init__(
        self,
        whole: HeldSamples,
        fold_of: Indices,
        fold: int,
        all_moments: Callable[[], list[ClassMoments]],
    ) -> None:
        super().__init__(whole, fold_of != fold)
        self._fold, self._all_moments = fold, all_moments

    @cached_property
    def moments(self) -> ClassMoments:
        return self._all_moments()[self._fold]


def _remainders(whole: HeldSamples, fold_of: Indices) -> list[_Subset]:
    folds = range(fold_of.max() + 1)
    if len(fold_of) < _WORTH_SHARING * len(folds) * whole.classes:
        return [_Subset(whole, fold_of != fold) for fold in folds]

    @cache
    def all_moments() -> list[ClassMoments]:
        return moments_without_each(whole.pool.by_sample, whole.members, whole.labels, fold_of)

    return [_Remainder(whole, fold_of, fold, all_moments) for fold in folds]
