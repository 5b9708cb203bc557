"""A leader's value on a dataset, corrected for its having been chosen on the same samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqplan_service.tables.parts import model_of
from seqplan_service.tables.source import JobResults
from seqplan_workers.metrics import metric_of
from seqplan_workers.models.resample.best_of import corrected_best, covariance_of_means
from seqplan_workers.models.resample.cohort import CohortModel


class Corrected(NamedTuple):
    value: float
    low: float
    high: float


def corrected_leader(
    results: JobResults, metric: str, scenario: int, candidates: Sequence[int]
) -> Corrected | None:
    """Correct the first of the pipelines that it was chosen from, all of which have a value.

    Return None if there was no choice, or there are no held-out predictions of two splits.
    """
    study, shape = results.study, results.study.scenarios[scenario].shape
    if len(candidates) < 2 or not shape.tests_real_samples:
        return None
    model, answers = model_of(study.scenarios[scenario]), results.predictions(scenario)
    values = results.values(metric)[:, scenario, candidates]
    own = values[~np.isnan(values[:, 0]), 0]
    if not isinstance(model, CohortModel) or min(len(answers), len(own)) < 2:
        return None
    cohort, measure = model.cohort(study.datasets[model.dataset]), metric_of(metric)
    answers = answers[:, candidates][..., cohort.rows]
    covariance = covariance_of_means(values, answers, cohort, measure)
    best = corrected_best(np.nanmean(values, axis=0), covariance, measure)
    # A leader that was chosen on other grounds, such as its cost, may be worse than that already.
    value = max(best, float(own.mean()), key=lambda value: measure.sign * value)
    ends = model.uncertainty(own - own.mean() + value, metric, shape)
    return Corrected(value, *ends) if ends else None
