"""How an evaluation's means would vary, and vary together, between datasets like its own."""

from collections.abc import Sequence

import numpy as np

from seqplan_service.tables.parts import model_of
from seqplan_service.tables.source import JobResults
from seqplan_workers.arrays import Floats
from seqplan_workers.metrics import metric_of
from seqplan_workers.models.resample.best_of import covariance_of_means
from seqplan_workers.models.resample.cohort import CohortModel
from seqplan_workers.outcomes import all_probabilities


def dataset_covariance(
    results: JobResults, metric: str, scenarios: Sequence[int], pipelines: Sequence[int]
) -> Floats | None:
    """Of each pipeline in each scenario, all of which have a value and use the same samples.

    Return None without held-out predictions of two splits.
    """
    study = results.study
    model = model_of(study.scenarios[scenarios[0]])
    tests_real_samples = all(study.scenarios[each].shape.tests_real_samples for each in scenarios)
    if not tests_real_samples or not isinstance(model, CohortModel):
        return None
    answers = [results.predictions(each)[:, pipelines] for each in scenarios]
    if (splits := min(map(len, answers))) < 2:
        return None
    cohort, values = model.cohort(study.datasets[model.dataset]), results.values(metric)
    answers = [all_probabilities(each[:splits], study.classes) for each in answers]
    return covariance_of_means(
        np.hstack([values[:, each, pipelines] for each in scenarios]),
        np.hstack([each[:, :, cohort.rows, : cohort.classes] for each in answers]),
        cohort,
        metric_of(metric, cohort.classes),
    )
