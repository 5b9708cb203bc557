"""Fitting pipelines. Nothing here is given the test samples, so no fit can depend on them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqplan_workers.arrays import Indices
from seqplan_workers.classifiers.base import Classifier, Predictor
from seqplan_workers.engine.features import Features
from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.engine.tuning import Tuner
from seqplan_workers.errors import FitError
from seqplan_workers.samples import HeldSamples, Samples
from seqplan_workers.transforms.base import FrozenTransform, Transform
from seqplan_workers.transforms.tmm import Tmm


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    """A fitted pipeline. Pipelines that come to the same thing share one."""

    transform: FrozenTransform | None  # None leaves the values as they are
    features: Features
    predictor: Predictor
    tuned: str = ""  # the settings that tuning chose


@dataclass(frozen=True, slots=True)
class NumberedPipeline:
    """A pipeline with its steps numbered: numbers are far cheaper to look up than settings."""

    analysis: PipelineSettings
    transform: int
    selection: int
    rule: int


def numbered(analyses: Sequence[PipelineSettings]) -> list[NumberedPipeline]:
    numbers: dict[Hashable, int] = {}

    def number(*step: Hashable) -> int:
        return numbers.setdefault(step, len(numbers))

    def rule(a: PipelineSettings) -> int:
        # Tuning chooses genes again in each fold, so a tuned fit is its pipeline's alone.
        return number(a) if a.tuning == "cv" else number(a.classifier, a.class_weight)

    def selection(a: PipelineSettings) -> int:
        return number(a.selection, a.features, a.classifier.needs_whole_counts)

    return [NumberedPipeline(a, number(a.transform), selection(a), rule(a)) for a in analyses]


def fit_all(
    recipes: Sequence[NumberedPipeline], training: Samples, markers: Indices | None, key: int
) -> list[Fit | FitError]:
    """Fit each pipeline, doing once the steps that several share. A failure takes its place."""
    transformed: dict[int, _TransformedTraining] = {}
    fits: list[Fit | FitError] = []
    for recipe in recipes:
        try:
            if recipe.transform not in transformed:
                transform = recipe.analysis.transform
                transformed[recipe.transform] = _TransformedTraining(
                    transform, training, markers, key
                )
            fits.append(transformed[recipe.transform].fit(recipe))
        except FitError as failure:
            fits.append(failure)
        except np.linalg.LinAlgError:
            fits.append(FitError("a matrix could not be factorised"))
    return fits


class _TransformedTraining:
    """The training samples under one transform, and all that has been fitted to them."""

    def __init__(
        self, transform: Transform, training: Samples, markers: Indices | None, key: int
    ) -> None:
        self._frozen = None
        if transform.needs_whole_counts:
            self._frozen = transform.fit(training.values())
            training = HeldSamples(self._frozen.training, training.labels, training.groups)
        self._samples = training
        self._markers = markers
        self._key = key
        self._genes: dict[int, Indices] = {}
        self._features: dict[Hashable, Features] = {}
        self._fits: dict[tuple[Features, int], Fit] = {}
        self._tuners: dict[Samples, Tuner] = {}

    def fit(self, recipe: NumberedPipeline) -> Fit:
        features = self._features_for(recipe)
        if (features, recipe.rule) not in self._fits:
            self._fits[features, recipe.rule] = self._learn(recipe.analysis, features)
        return self._fits[features, recipe.rule]

    def _features_for(self, recipe: NumberedPipeline) -> Features:
        analysis, classifier = recipe.analysis, recipe.analysis.classifier
        if recipe.selection not in self._genes:
            screened = self._screened(analysis)
            chosen = analysis.selection.choose(screened, analysis.features, self._markers)
            self._genes[recipe.selection] = chosen
        genes = self._genes[recipe.selection]
        form = (genes.tobytes(), classifier.needs_scaling, classifier.needs_whole_counts)
        if form not in self._features:
            self._features[form] = Features(self._samples, genes, classifier)
        return self._features[form]

    def _learn(self, analysis: PipelineSettings, features: Features) -> Fit:
        training = features.training(analysis.class_weight == "balanced", self._key)
        classifier, tuned = analysis.classifier, ""
        if analysis.tuning == "cv":
            grid = classifier.grid(training)
            classifier = self._tuner(analysis).best(analysis, grid) if len(grid) > 1 else grid[0]
            tuned = _chosen_settings(classifier, [analysis.classifier, *grid])
        return Fit(self._frozen, features, classifier.fit(training), tuned)

    def _tuner(self, analysis: PipelineSettings) -> Tuner:
        screened = self._screened(analysis)
        if screened not in self._tuners:
            self._tuners[screened] = Tuner(self._samples, screened, self._markers, self._key)
        return self._tuners[screened]

    def _screened(self, analysis: PipelineSettings) -> Samples:
        """The samples as the selection sees them: in raw counts, depth would pass for signal."""
        raw = analysis.classifier.needs_whole_counts and analysis.selection.takes_features
        return self._depth_corrected if raw else self._samples

    @cached_property
    def _depth_corrected(self) -> Samples:
        samples = self._samples
        return HeldSamples(Tmm().fit(samples.values()).training, samples.labels, samples.groups)


def _chosen_settings(best: Classifier, others: Sequence[Classifier]) -> str:
    return ", ".join(
        f"{name}={value:.3g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in best
        if any(getattr(other, name) != value for other in others)
    )
