"""Ranking the pipelines within each replicate. The best of n gets rank n."""

import numpy as np
import pandas as pd

from seqplan_service.tables.memoize import memoized
from seqplan_service.tables.rows import table_of_cells
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.statistics import Moments, joined, moments, ratio, scenario_blocks
from seqplan_workers.arrays import Array, Floats
from seqplan_workers.metrics import metric_of
from seqplan_workers.outcomes import Status

_ROUNDING = 1e-12  # equal scores reached by different sums still tie


def replicate_ranks(results: JobResults) -> Floats:
    """Replicate × scenario × pipeline: the mean rank over the metrics that can be ranked.

    A metric counts in a replicate only if it is defined for every pipeline that was fitted.
    A pipeline whose fit failed ranks last.
    """
    study = results.study
    replicates, scenarios, pipelines = results.status(study.metrics[0]).shape
    # With replicates last, every step runs along memory.
    doubled = np.zeros((scenarios, pipelines, replicates), dtype=np.int16)
    used = np.zeros((scenarios, 1, replicates), dtype=np.int16)
    for metric in study.metrics:
        values, status = results.values(metric), results.status(metric)
        sign = 1 if metric_of(metric).higher_is_better else -1
        for block in scenario_blocks(values):
            merit = np.multiply(np.moveaxis(values[:, block], 0, -1), sign / _ROUNDING, order="C")
            codes = np.moveaxis(status[:, block], 0, -1).copy()
            scored, failed = codes == Status.OK.value, codes == Status.FAILED.value
            skipped = ~study.active[block, :, None]
            usable = ((scored | failed | skipped).all(axis=1) & scored.any(axis=1))[:, None]
            merit[~scored] = np.inf  # skipped pipelines, placed past the best, take no one's rank
            merit[failed] = -np.inf
            doubled[block] += _doubled_ranks(np.rint(merit, out=merit)) * usable
            used[block] += usable
    ranks = ratio(doubled, 2 * used)
    ranks[~study.active] = np.nan
    return np.moveaxis(ranks, -1, 0)


def _doubled_ranks(merit: Floats) -> Array:
    """Twice the rank along the middle dimension, ties averaged: n + 1 + wins - losses.

    For the few pipelines of a study, comparing every pair is several times faster than sorting.
    """
    pipelines = merit.shape[1]
    doubled = np.full(merit.shape, pipelines + 1, dtype=np.int16)
    for first in range(pipelines - 1):
        own, later = merit[:, first, None], merit[:, first + 1 :]
        margin = (own > later).view(np.int8) - (own < later).view(np.int8)
        doubled[:, first] += margin.sum(axis=1, dtype=np.int16)
        doubled[:, first + 1 :] -= margin
    return doubled


@memoized
def mean_ranks(results: JobResults) -> Moments:
    ranks = replicate_ranks(results)
    return joined([moments(ranks[:, block]) for block in scenario_blocks(ranks)])


def rank_table(results: JobResults) -> pd.DataFrame:
    ranks = mean_ranks(results)
    columns = {"mean_rank": ranks.mean, "se": ranks.se, "replicates": ranks.size}
    return table_of_cells(results.study, ranks.size > 0, columns)
