"""For the back-test: seqplan's forecast in this process, and errors on real samples."""

import numpy as np

from seqplan_workers.arrays import Floats, Indices, as_labels
from seqplan_workers.dataset import Dataset
from seqplan_workers.engine.fitting import fit_all, numbered
from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.engine.predicting import predict_all
from seqplan_workers.metrics.decisions import by_class
from seqplan_workers.metrics.sampling_noise import possible_values
from seqplan_workers.models import build_model
from seqplan_workers.models.base import Inputs
from seqplan_workers.models.default_pipelines import ALL_GENES_AND_PANELS, within
from seqplan_workers.models.pilot.real_curves import REAL_CURVES
from seqplan_workers.samples import HeldSamples
from seqplan_workers.spec.expand import expand
from support.studies import run_study

METRIC = "balanced_error"
PIPELINES = ("all genes", "50 genes", "10 genes")  # the defaults, in their order


def draw_rows(cohort: Dataset, samples: int, random) -> Indices:
    """Equally many samples of each class."""
    labels, classes = np.array(cohort.facts.labels), len(cohort.facts.classes)
    members = (np.flatnonzero(labels == label) for label in range(classes))
    return np.concatenate([random.choice(m, samples // classes, replace=False) for m in members])


def resampled_errors(cohort: Dataset, samples: int, repeats: int, random, others=()) -> Floats:
    """Repeat × pipeline: the balanced errors of `resampled_confusions`."""
    confusions = resampled_confusions(cohort, samples, repeats, random, others)
    return 1 - np.diagonal(confusions, axis1=2, axis2=3).mean(axis=2)


def resampled_confusions(cohort: Dataset, samples: int, repeats: int, random, others=()) -> Floats:
    """Train on some of the cohort's samples, and test on all the others.

    Return repeat × pipeline × true class × called class, as shares of the true class.
    """
    counts, labels = cohort.counts.astype(np.float64), as_labels(cohort.facts.labels)
    pipelines = _study(cohort, {}, 0, others).pipelines
    recipes = numbered([PipelineSettings.model_validate(each.settings) for each in pipelines])
    found = []
    for _ in range(repeats):
        trains = np.isin(np.arange(len(labels)), draw_rows(cohort, samples, random))
        fits = fit_all(recipes, HeldSamples(counts[trains], labels[trains]), None, 0, False)
        answers = predict_all(fits, HeldSamples(counts[~trains], labels[~trains]), False)
        found.append([answers[fit].confusion for fit in fits])
    return found / np.sum(found, axis=3, keepdims=True)


class Forecast:
    """A finished job of the model `pilot`, with the default pipelines and any `others`."""

    def __init__(
        self, pilot: Dataset, data: dict, seed: int, replicates=50, curves=REAL_CURVES, others=()
    ) -> None:
        study = _study(pilot, data, seed, others)
        self._model = model = build_model(study.scenarios[0].settings)
        inputs = Inputs(prepared={model.preparation(): model.prepare(pilot, seed, curves)})
        outcomes = run_study(study, replicates, inputs)
        self.values, self.confusion = outcomes.values[..., 0], outcomes.confusion
        self._shapes = [scenario.shape for scenario in study.scenarios]

    def summary(self, scenario: int = 0, pipeline: int = 0) -> tuple[float, float, float]:
        """The `summary` table's mean, low and high."""
        values, shape = self.values[:, scenario, pipeline], self._shapes[scenario]
        return values.mean(), *self._model.uncertainty(values, METRIC, shape)

    def worst_sensitivity(self, scenario: int = 0, pipeline: int = 0) -> tuple[float, float, float]:
        """The same for the class that is found least often."""
        values = by_class(self.confusion[:, scenario, pipeline])["sensitivity"].min(axis=1)
        ends = self._model.uncertainty(values, "worst_sensitivity", self._shapes[scenario])
        return values.mean(), *ends

    def possible(self, scenario: int, pipeline: int) -> Floats:
        """The equally likely errors from which advice takes its bounds and probabilities."""
        values, shape = self.values[:, scenario, pipeline], self._shapes[scenario]
        return possible_values(values, METRIC, shape.test, shape.model_error).ravel()


def _study(dataset: Dataset, data: dict, seed: int, others):
    document = {
        "seed": seed,
        "data": {"model": "pilot", "dataset": "pilot", **data},
        "analysis": [within(ALL_GENES_AND_PANELS, dataset.facts.genes), *others],
        "metrics": [METRIC],
    }
    return expand(document, lambda _: dataset.facts)
