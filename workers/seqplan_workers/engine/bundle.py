"""The bundle: some replicates of some scenarios, and the pure function that computes them."""

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from seqplan_workers.arrays import Array, indicators
from seqplan_workers.classifiers.threshold import Targets
from seqplan_workers.engine.covariates import from_both, from_covariates
from seqplan_workers.engine.fitting import Fit, fit_all, numbered
from seqplan_workers.engine.gene_lists import GeneLists
from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.engine.predicting import predict_all
from seqplan_workers.errors import FitError
from seqplan_workers.evaluation import Evaluation
from seqplan_workers.metrics import METRICS
from seqplan_workers.metrics.predictions import Predictions
from seqplan_workers.models import build_model
from seqplan_workers.models.base import DataModel, Draw, Inputs
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.numerics.leaders import leaders
from seqplan_workers.outcomes import Outcomes, Status
from seqplan_workers.study import Study


@dataclass(frozen=True)
class Bundle:
    """All that one task needs to know, as plain data."""

    scenarios: list[dict[str, Any]]
    pipelines: list[dict[str, Any]]
    active: Array  # scenario × pipeline
    evaluation: Evaluation
    metrics: list[str]
    tracked_features: int
    predicted_replicates: int
    predicted_shape: tuple[int, ...]
    confusion_size: int
    seed: int
    replicates: range
    targets: Targets | None = None

    @classmethod
    def of(
        cls,
        study: Study,
        scenarios: Sequence[int],
        replicates: range,
        pipelines: Sequence[int] | None = None,
    ) -> Self:
        pipelines = range(len(study.pipelines)) if pipelines is None else pipelines
        return cls(
            scenarios=[study.scenarios[scenario].settings for scenario in scenarios],
            pipelines=[study.pipelines[pipeline].settings for pipeline in pipelines],
            active=study.active[np.ix_(scenarios, pipelines)],
            evaluation=study.evaluation,
            metrics=study.metrics,
            tracked_features=study.tracked_features,
            predicted_replicates=study.predicted_replicates,
            predicted_shape=study.predicted_shape,
            confusion_size=study.confusion_size,
            seed=study.seed,
            replicates=replicates,
            targets=study.targets,
        )


def replicate_key(seed: int, replicate: int) -> int:
    """The root of all of a replicate's randomness, the same in every scenario."""
    return derive_key(seed, "replicate", int(replicate))


def run_bundle(bundle: Bundle, inputs: Inputs | None = None) -> Outcomes:
    """Draw, fit and score. Running a bundle again gives the same arrays."""
    inputs = inputs or Inputs()
    recorder = _Recorder(bundle, inputs)
    families = _families(bundle)
    for row, replicate in enumerate(bundle.replicates):
        key = replicate_key(bundle.seed, replicate)
        fit_key = derive_key(key, "fit")
        for scenarios, models in families:
            for member, draw in models[0].draw(models, bundle.evaluation, key, inputs):
                recorder.analyse(draw, fit_key, row, scenarios[member])
    return recorder.finished()


def _families(bundle: Bundle) -> list[tuple[list[int], list[DataModel]]]:
    families: dict[Hashable, tuple[list[int], list[DataModel]]] = {}
    for scenario, settings in enumerate(bundle.scenarios):
        if bundle.active[scenario].any():
            model = build_model(settings)
            scenarios, models = families.setdefault((model.name, model.family()), ([], []))
            scenarios.append(scenario)
            models.append(model)
    return list(families.values())


class _Recorder:
    """Analyses draws and fills in a bundle's arrays."""

    def __init__(self, bundle: Bundle, inputs: Inputs) -> None:
        self._lists = GeneLists(inputs.datasets)
        self._dataset_ids = [settings.get("dataset") for settings in bundle.scenarios]
        self._active, self._targets = bundle.active, bundle.targets
        self._pipelines = [np.flatnonzero(row).tolist() for row in bundle.active]
        self._numbered = numbered([PipelineSettings.model_validate(p) for p in bundle.pipelines])
        self._metrics = [METRICS[name] for name in bundle.metrics]
        self._with_probabilities = any(metric.needs_probabilities for metric in self._metrics)
        self._calibrate = self._with_probabilities and (
            bundle.predicted_shape[0] > 0
            or any(metric.needs_calibration for metric in self._metrics)
        )
        cells = (len(bundle.replicates), len(bundle.scenarios), len(bundle.pipelines))
        self._outcomes = Outcomes.pending(
            cells,
            len(self._metrics),
            bundle.tracked_features,
            sum(replicate < bundle.predicted_replicates for replicate in bundle.replicates),
            bundle.predicted_shape,
            bundle.confusion_size,
        )

    def analyse(self, draw: Draw, key: int, row: int, scenario: int) -> None:
        if draw.covariates and not draw.covariates.beside_genes:
            self._analyse_covariates(draw, row, scenario)
        else:
            self._analyse_genes(draw, key, row, scenario)

    def _analyse_covariates(self, draw: Draw, row: int, scenario: int) -> None:
        for pipeline in self._pipelines[scenario]:
            answers = from_covariates(draw, self._numbered[pipeline].settings.balanced)
            self._outcomes.values[row, scenario, pipeline] = self._scores(answers)
            self._record_answers((row, scenario, pipeline), answers, draw)

    def _analyse_genes(self, draw: Draw, key: int, row: int, scenario: int) -> None:
        pipelines, combines = self._pipelines[scenario], draw.covariates is not None
        dataset_id = self._dataset_ids[scenario]
        bound = [self._lists.bind(self._numbered[p], dataset_id, draw.gene_ids) for p in pipelines]
        ready, left_out = zip(*bound, strict=True)
        fits = fit_all(
            ready, draw.training, draw.markers, key, self._calibrate, self._targets, combines
        )
        distinct = dict.fromkeys(fit for fit in fits if isinstance(fit, Fit))
        answers = predict_all(distinct, draw.test, self._with_probabilities or combines)
        if combines:
            answers |= {
                fit: from_both(draw, each.settings.balanced, fit, own)
                for each, fit in zip(ready, fits, strict=True)
                if isinstance(fit, Fit) and isinstance(own := answers[fit], Predictions)
            }
        scores = {
            fit: self._scores(predictions)
            for fit, predictions in answers.items()
            if isinstance(predictions, Predictions)
        }
        markers = None if draw.markers is None else set(draw.markers.tolist())
        for pipeline, fit, fallbacks in zip(pipelines, fits, left_out, strict=True):
            cell = (row, scenario, pipeline)
            result = fit if isinstance(fit, FitError) else answers[fit]
            if isinstance(result, FitError):
                self._outcomes.status[cell] = Status.FAILED
                self._note(cell, {**draw.notes, "failure": str(result)})
            elif isinstance(fit, Fit):
                self._outcomes.values[cell] = scores[fit]
                self._record_answers(cell, result, draw)
                self._note(cell, {**draw.notes, **_notes_on(fit, fallbacks)})
                if self._numbered[pipeline].settings.selection.takes_features:
                    self._record_genes(cell, fit, draw, markers)

    def finished(self) -> Outcomes:
        status, values = self._outcomes.status, self._outcomes.values
        status[:, ~self._active] = Status.SKIPPED
        scored = status == Status.PENDING
        status[scored] = np.where(np.isnan(values[scored]), Status.UNDEFINED, Status.OK)
        return self._outcomes

    def _scores(self, answers: Predictions) -> list[float]:
        return [metric.compute(answers) for metric in self._metrics]

    def _record_answers(self, cell: tuple[int, int, int], answers: Predictions, draw: Draw) -> None:
        outcomes, classes = self._outcomes, slice(answers.class_count)
        if outcomes.confusion.size:
            outcomes.confusion[(*cell, classes, classes)] = answers.confusion
        if draw.test_rows is not None and cell[0] < len(outcomes.predictions):
            stored, compact = outcomes.predictions[cell], _compact(answers)
            if stored.ndim == 1:
                stored[draw.test_rows] = compact[:, 1]
            else:
                stored[draw.test_rows] = 0
                stored[draw.test_rows, classes] = compact

    def _record_genes(
        self, cell: tuple[int, int, int], fit: Fit, draw: Draw, markers: set[int] | None
    ) -> None:
        genes = fit.features.genes
        if markers is not None:
            self._outcomes.recovered[cell] = len(markers.intersection(genes.tolist()))
        if len(genes) <= self._outcomes.chosen.shape[-1]:
            in_dataset = genes if draw.gene_ids is None else draw.gene_ids[genes]
            self._outcomes.chosen[cell][: len(genes)] = in_dataset

    def _note(self, cell: tuple[int, int, int], notes: Mapping[str, str]) -> None:
        if notes:
            self._outcomes.notes[cell] = json.dumps(notes, ensure_ascii=False)


def _compact(predictions: Predictions) -> Array:
    """Round to single precision, but never so that another class becomes the most probable."""
    if predictions.probabilities is None:
        return indicators(predictions.classes, predictions.class_count)
    rounded = predictions.probabilities.astype(np.float32)
    if predictions.class_count == 2:
        rounded[:, 0] = 1 - rounded[:, 1]  # as it will be read, since it is not stored
    tied = np.flatnonzero(leaders(rounded) != predictions.classes)
    called = tied, predictions.classes[tied]
    rounded[called] = np.nextafter(rounded[called], np.float32(1))
    return rounded


def _notes_on(fit: Fit, fallbacks: tuple[str, ...]) -> dict[str, str]:
    fallbacks += (*(fit.transform.fallbacks if fit.transform else ()), *fit.predictor.fallbacks)
    notes = {"fallback": "; ".join(fallbacks)} if fallbacks else {}
    return notes | {"tuned": fit.tuned} if fit.tuned else notes
