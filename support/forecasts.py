"""For the back-test: seqplan's forecast and advice in this process, and errors on real samples."""

from dataclasses import fields

import numpy as np

from seqplan_service.advice import AdviceRequest, Design, advise
from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.dataset import Dataset
from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.engine.fitting import fit_all, numbered
from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.engine.predicting import predict_all
from seqplan_workers.metrics import METRICS
from seqplan_workers.models import build_model
from seqplan_workers.models.base import Inputs
from seqplan_workers.outcomes import Outcomes
from seqplan_workers.samples import HeldSamples
from seqplan_workers.spec.expand import expand

FEATURES = (10, 40)
METRIC = "balanced_error"
REPLICATES = 50
_ANALYSIS = {
    "transform": "log-cpm",
    "selection": "t-test",
    "classifier": {"name": "lda", "shrinkage": 0.5},
}


def draw_rows(cohort: Dataset, samples: int, random) -> Indices:
    labels = np.array(cohort.facts.labels)
    classes = np.flatnonzero(~labels), np.flatnonzero(labels)
    return np.concatenate([random.choice(rows, samples // 2, replace=False) for rows in classes])


def resampled_errors(cohort: Dataset, samples: int, repeats: int, random) -> Floats:
    """Repeat × pipeline: train on some of the cohort's samples, and test on all the others."""
    counts, labels = cohort.counts.astype(np.float64), np.array(cohort.facts.labels)
    pipelines = _study(cohort, {}, 0).pipelines
    recipes = numbered([PipelineSettings.model_validate(each.settings) for each in pipelines])
    errors = np.empty((repeats, len(recipes)))
    for row in errors:
        trains = np.isin(np.arange(len(labels)), draw_rows(cohort, samples, random))
        fits = fit_all(recipes, HeldSamples(counts[trains], labels[trains]), None, 0)
        answers = predict_all(fits, HeldSamples(counts[~trains], labels[~trains]), False)
        row[:] = [METRICS[METRIC].compute(answers[fit]) for fit in fits]
    return errors


class Forecast:
    """A finished pilot job, with as much of `JobResults` as advice reads."""

    def __init__(self, pilot: Dataset, sizes: list[int], reads: float | None, random) -> None:
        self.pilot, self._sizes = pilot, sizes
        self.study = _study(pilot, {"samples": sizes, "reads": reads}, int(random.integers(10**9)))
        self._model = build_model(self.study.scenarios[0].settings)
        prepared = {self._model.preparation(): self._model.prepare(pilot, self.study.seed)}
        self._inputs = Inputs(prepared=prepared)
        self._outcomes = self._run(range(REPLICATES))
        self._fresh: dict[range, Outcomes] = {}

    def summary(self, size: int, pipeline: int) -> tuple[float, float, float]:
        scenario = self._sizes.index(size)
        values = self.values(METRIC)[:, scenario, pipeline]
        shape = self.study.scenarios[scenario].shape
        return values.mean(), *self._model.uncertainty(values, METRIC, shape)

    def design(self, target: float) -> Design | None:
        return advise(self, AdviceRequest(target_error=target), self._confirm).design

    def values(self, metric):
        return self._outcomes.values[..., 0]

    def status(self, metric):
        return self._outcomes.status[..., 0]

    def prepared(self, name):
        return self._inputs.prepared[name]

    def dataset_description(self, dataset_id):
        return {}

    def _confirm(self, scenario: int, pipelines: list[int], replicates: range) -> Outcomes:
        """Sizes share their draws, so one run confirms the designs for all targets."""
        if replicates not in self._fresh:
            self._fresh[replicates] = self._run(replicates)
        arrays = (getattr(self._fresh[replicates], field.name) for field in fields(Outcomes))
        return Outcomes(*(array[:, [scenario]][:, :, pipelines] for array in arrays))

    def _run(self, replicates: range) -> Outcomes:
        return run_bundle(Bundle.of(self.study, range(len(self._sizes)), replicates), self._inputs)


def _study(dataset: Dataset, data: dict, seed: int):
    given = {name: value for name, value in data.items() if value is not None}
    document = {
        "seed": seed,
        "replicates": REPLICATES,
        "data": {"model": "pilot", "dataset": "pilot", **given},
        "analysis": {**_ANALYSIS, "features": list(FEATURES)},
        "metrics": [METRIC],
    }
    return expand(document, lambda _: dataset.facts)
