"""Each metric's mean and spread, for every scenario and pipeline."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from seqplan_service.tables.baseline import has_unequal_classes, majority_baseline
from seqplan_service.tables.memoize import memoized
from seqplan_service.tables.parts import model_of
from seqplan_service.tables.rows import table_of_cells
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.statistics import (
    Moments,
    evenly_spread_se,
    joined,
    moments,
    ordered,
    quantile,
    scenario_blocks,
)
from seqplan_workers.arrays import Array, Floats
from seqplan_workers.models.base import Replicate
from seqplan_workers.outcomes import Status
from seqplan_workers.study import Study


@dataclass(frozen=True)
class Summary:
    """Every array is scenario × pipeline."""

    count: Array  # replicates with a value
    failed: Array
    undefined: Array
    mean: Floats
    se: Floats
    sd: Floats
    q05: Floats
    q50: Floats
    q95: Floats
    low: Floats  # the dataset's own uncertainty; NaN without one
    high: Floats

    @property
    def finished(self) -> Array:
        return self.count + self.failed + self.undefined


@memoized
def summarise(results: JobResults, metric: str) -> Summary:
    values, status = results.values(metric), results.status(metric)
    blocks, quantiles = [], []
    for block in scenario_blocks(values):
        blocks.append(_moments(results.study, values, block))
        rows = ordered(values[:, block])
        quantiles.append([quantile(rows, blocks[-1].size, share) for share in (0.05, 0.5, 0.95)])
    count, mean, sd, se = joined(blocks)
    q05, q50, q95 = np.concatenate(quantiles, axis=1)
    low, high = _dataset_ranges(results.study, values, metric)
    failed, undefined = (
        (status == code.value).sum(axis=0) for code in (Status.FAILED, Status.UNDEFINED)
    )
    return Summary(count, failed, undefined, mean, se, sd, q05, q50, q95, low, high)


def _moments(study: Study, values: Floats, block: slice) -> Moments:
    found = moments(values[:, block])
    if places := np.flatnonzero(
        [each.shape.evenly_spread for each in study.scenarios[block]]
    ).tolist():
        quantiles = Replicate.quantiles(study.seed, np.arange(len(values)))
        found.se[places] = evenly_spread_se(values[:, block][:, places], quantiles)
    return found


def _dataset_ranges(study: Study, values: Floats, metric: str) -> Floats:
    ranges = np.full((2, *values.shape[1:]), np.nan)
    for place, scenario in enumerate(study.scenarios if study.datasets else []):
        if (model := model_of(scenario)) is None:
            continue
        for pipeline, replicates in enumerate(values[:, place].T):
            if len(known := replicates[~np.isnan(replicates)]):
                ends = model.uncertainty(known, metric, scenario.shape)
                ranges[:, place, pipeline] = ends or np.nan
    return ranges


def summary_table(results: JobResults) -> pd.DataFrame:
    study = results.study
    summaries = [summarise(results, metric) for metric in study.metrics]

    def stacked(name: str) -> Array:
        return np.stack([getattr(summary, name) for summary in summaries], axis=-1)

    names = ["failed", "mean", "se", "sd", "q05", "q50", "q95"]
    names += ["low", "high", "undefined"] if study.datasets else ["undefined"]
    columns = {"metric": np.array(study.metrics, dtype=object), "replicates": stacked("count")}
    columns |= {name: stacked(name) for name in names}
    shapes = [scenario.shape for scenario in study.scenarios]
    if any(map(has_unequal_classes, shapes)):
        columns["baseline"] = np.array(
            [[[majority_baseline(metric, shape) for metric in study.metrics]] for shape in shapes]
        )
    columns["achieved_reads"] = np.array([[[shape.reads]] for shape in shapes], dtype=float)
    return table_of_cells(study, stacked("finished") > 0, columns)
