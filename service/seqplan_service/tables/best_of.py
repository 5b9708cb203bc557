"""A leader's value on a dataset, corrected for its having been chosen on the same samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seqplan_service.tables.covariance import dataset_covariance
from seqplan_service.tables.parts import model_of
from seqplan_service.tables.source import JobResults
from seqplan_workers.metrics import metric_of
from seqplan_workers.models.resample.best_of import corrected_best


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
    place, measure = results.study.scenarios[scenario], metric_of(metric, results.study.classes)
    values, model = results.values(metric)[:, scenario, candidates], model_of(place)
    own = values[~np.isnan(values[:, 0]), 0]
    if min(len(candidates), len(own)) < 2 or model is None:
        return None
    if (covariance := dataset_covariance(results, metric, [scenario], candidates)) is None:
        return None
    best = corrected_best(np.nanmean(values, axis=0), covariance, measure)
    # A leader that was chosen on other grounds, such as its cost, may be worse than that already.
    value = max(best, float(own.mean()), key=lambda value: measure.sign * value)
    ends = model.uncertainty(own - own.mean() + value, metric, place.shape)
    return Corrected(value, *ends) if ends else None
