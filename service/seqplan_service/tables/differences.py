"""How far each pipeline is from a scenario's best, paired within replicates."""

import numpy as np
import pandas as pd

from seqplan_service.tables.parts import metric_of
from seqplan_service.tables.rows import table_of_cells
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.statistics import joined, moments, scenario_blocks
from seqplan_service.tables.summary import summarise
from seqplan_workers.arrays import Floats, Indices


def best_first(means: Floats, metric: str) -> Indices:
    """Order the last dimension from best to worst. Ties go to the lowest index, NaN goes last."""
    return np.argsort(-means if metric_of(metric).higher_is_better else means, kind="stable")


def _differences(results: JobResults, metric: str) -> list[np.ndarray]:
    values = results.values(metric)
    best = best_first(summarise(results, metric).mean, metric)[:, :1]
    leader = np.take_along_axis(values, best[None], -1)
    size, mean, _, se = joined(
        [moments(values[:, block] - leader[:, block]) for block in scenario_blocks(values)]
    )
    return [best, mean, se, size]


def difference_table(results: JobResults) -> pd.DataFrame:
    metrics = results.study.metrics
    by_metric = [_differences(results, metric) for metric in metrics]
    best, mean, se, size = (np.stack(arrays, axis=-1) for arrays in zip(*by_metric, strict=True))
    columns = {
        "metric": np.array(metrics, dtype=object),
        "best_pipeline": best,
        "difference": mean,
        "se": se,
        "replicates": size,
    }
    return table_of_cells(results.study, size > 0, columns)
