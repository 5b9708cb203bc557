"""Fitting pipelines. Nothing here is given the test samples, so no fit can depend on them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.classifiers.base import Classifier, Predictor
from seqplan_workers.classifiers.calibration import Recalibrated, moves_boundaries
from seqplan_workers.classifiers.threshold import Targets, threshold_for
from seqplan_workers.engine.cross_validation import CrossValidation
from seqplan_workers.engine.features import Features, form_of
from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.engine.transforming import FittedTransform
from seqplan_workers.errors import FitError
from seqplan_workers.samples import Samples, TransformedSamples
from seqplan_workers.transforms.base import Transform
from seqplan_workers.transforms.tmm import Tmm

UNCALIBRATED = "a class has one donor, so probabilities could not be calibrated"


@dataclass(slots=True, eq=False)
class Fit:
    """A fitted pipeline. Pipelines that come to the same thing share one."""

    transform: FittedTransform | None  # None leaves the values as they are
    features: Features
    predictor: Predictor
    tuned: str = ""  # the settings that tuning chose
    threshold: float | None = None  # the log odds above which class 1 is called, if not 0
    held_out: Floats | None = None  # each training sample's log odds from a fit without it


@dataclass(frozen=True, slots=True)
class NumberedPipeline:
    """A pipeline with its steps numbered: numbers are far cheaper to look up than settings."""

    settings: PipelineSettings
    transform: int
    selection: int
    form: int  # of its classifier's input
    rule: int


def numbered(pipelines: Sequence[PipelineSettings]) -> list[NumberedPipeline]:
    numbers: dict[Hashable, int] = {}

    def number(*step: Hashable) -> int:
        return numbers.setdefault(step, len(numbers))

    def rule(each: PipelineSettings) -> int:
        # Cross-validation chooses genes again in each fold, so its fit is its pipeline's alone.
        cross_validates = each.tuning == "cv" or each.classifier.recalibrate
        return number(each) if cross_validates else number(each.classifier, each.class_weight)

    def selection(each: PipelineSettings) -> int:
        return number(each.selection, each.features, each.classifier.needs_whole_counts)

    return [
        NumberedPipeline(
            each,
            number(each.transform),
            selection(each),
            number(form_of(each.classifier)),
            rule(each),
        )
        for each in pipelines
    ]


def fit_all(
    pipelines: Sequence[NumberedPipeline],
    training: Samples,
    markers: Indices | None,
    key: int,
    calibrate: bool = True,
    targets: Targets | None = None,
    holds_out: bool = False,
) -> list[Fit | FitError]:
    """Fit each pipeline, doing once the steps that several share. A failure takes its place.

    Without `calibrate`, classes and the order of probabilities are the same, but the probabilities
    themselves may mean nothing. With `targets`, samples held out in turn set each fit's threshold.
    With `holds_out`, each fit keeps those samples' scores.
    """
    transformed: dict[int, _TransformedTraining] = {}
    fits: list[Fit | FitError] = []
    for pipeline in pipelines:
        try:
            if pipeline.transform not in transformed:
                transform = pipeline.settings.transform
                transformed[pipeline.transform] = _TransformedTraining(
                    transform, training, markers, key, calibrate, targets, holds_out
                )
            fits.append(transformed[pipeline.transform].fit(pipeline))
        except FitError as failure:
            fits.append(failure)
        except np.linalg.LinAlgError:
            fits.append(FitError("a matrix could not be factorised"))
    return fits


class _TransformedTraining:
    """The training samples under one transform, and all that has been fitted to them."""

    def __init__(
        self,
        transform: Transform,
        training: Samples,
        markers: Indices | None,
        key: int,
        calibrate: bool,
        targets: Targets | None,
        holds_out: bool,
    ) -> None:
        self._transform = None
        if transform.needs_whole_counts:
            self._transform = FittedTransform(transform, training)
            training = self._transform.training
        self._samples = training
        self._markers = markers
        self._key = key
        self._targets = targets
        self._holds_out = holds_out or targets is not None
        self._calibrate = calibrate
        self._genes: dict[int, Indices] = {}
        self._asked: dict[tuple[int, int], Features] = {}
        self._features: dict[tuple[bytes, int], Features] = {}
        self._fits: dict[tuple[Features, Hashable], Fit] = {}
        self._validations: dict[Samples, CrossValidation] = {}

    def fit(self, pipeline: NumberedPipeline) -> Fit:
        asked = pipeline.selection, pipeline.form
        if not (features := self._asked.get(asked)):
            features = self._asked[asked] = self._features_for(pipeline)
        rule = pipeline.settings if self._holds_out else pipeline.rule  # see `numbered`
        if not (fit := self._fits.get((features, rule))):
            fit = self._fits[features, rule] = self._learn(pipeline.settings, features)
        return fit

    def _features_for(self, pipeline: NumberedPipeline) -> Features:
        """Selections that come to the same genes share their features."""
        settings = pipeline.settings
        if pipeline.selection not in self._genes:
            screened = self._screened(settings)
            chosen = settings.selection.choose(screened, settings.features, self._markers)
            self._genes[pipeline.selection] = chosen
        genes = self._genes[pipeline.selection]
        form = (genes.tobytes(), pipeline.form)
        if form not in self._features:
            self._features[form] = Features(self._samples, genes, settings.classifier)
        return self._features[form]

    def _learn(self, settings: PipelineSettings, features: Features) -> Fit:
        classifier, tuned = settings.classifier, ""
        if settings.tuning == "cv":
            grid = classifier.candidates(features.training(settings.balanced, self._key))
            classifier = self._validation(settings).best(settings, grid) if grid[1:] else grid[0]
            tuned = _chosen_settings(classifier, [settings.classifier, *grid])
        predictor = features.fit(classifier, settings.balanced, self._key)
        labels = self._samples.labels
        calibrates = classifier.recalibrate and (self._calibrate or moves_boundaries(labels))
        if not (calibrates or self._holds_out):
            return Fit(self._transform, features, predictor, tuned)
        if (held_out := self._validation(settings).scores(settings, classifier)) is None:
            if self._holds_out:
                raise FitError("a class has one donor, so none of its samples could be held out")
            predictor.fallbacks += (UNCALIBRATED,)
            return Fit(self._transform, features, predictor, tuned)
        held_out *= features.unit(classifier, predictor.log_odds)
        if calibrates:
            predictor = Recalibrated(predictor, held_out, labels, settings.balanced)
            held_out = predictor.rescaled(held_out)
        threshold = self._targets and threshold_for(held_out[:, 0], labels == 1, self._targets)
        return Fit(self._transform, features, predictor, tuned, threshold, held_out)

    def _validation(self, settings: PipelineSettings) -> CrossValidation:
        screened = self._screened(settings)
        if screened not in self._validations:
            self._validations[screened] = CrossValidation(
                self._samples, screened, self._markers, self._key
            )
        return self._validations[screened]

    def _screened(self, settings: PipelineSettings) -> Samples:
        """The samples as the selection sees them: in raw counts, depth would pass for signal."""
        raw = settings.classifier.needs_whole_counts and settings.selection.takes_features
        return self._depth_corrected if raw else self._samples

    @cached_property
    def _depth_corrected(self) -> Samples:
        return TransformedSamples(Tmm().fit(self._samples.values()).training, self._samples)


def _chosen_settings(best: Classifier, others: Sequence[Classifier]) -> str:
    alternatives = [other.flat(only_given=False) for other in others]
    return ", ".join(
        f"{name}={value:.3g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in best.flat(only_given=False).items()
        if any(other.get(name) != value for other in alternatives)
    )
