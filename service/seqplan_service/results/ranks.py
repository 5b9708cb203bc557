"""Ranking the pipelines within each replicate. The best of n gets rank n."""

import numpy as np
import pandas as pd

from seqplan_service.results.memory import remembered
from seqplan_service.results.parts import metric_of
from seqplan_service.results.rows import table_of_cells
from seqplan_service.results.source import JobResults
from seqplan_service.results.statistics import Moments, joined, moments, ratio, scenario_blocks
from seqplan_workers.arrays import Array, Floats
from seqplan_workers.outcomes import Status

_DECIMALS = 12  # equal scores reached by different sums still tie


def replicate_ranks(results: JobResults) -> Floats:
    """Replicate × scenario × pipeline: the mean rank over the metrics that can be ranked.

    A metric counts in a replicate only if it is defined for every pipeline that was fitted.
    A pipeline whose fit failed ranks last.
    """
    study = results.study
    total = np.zeros(results.status(study.metrics[0]).shape)
    used = np.zeros((*total.shape[:2], 1), dtype=np.int16)
    for metric in study.metrics:
        values, status = results.values(metric), results.status(metric)
        sign = 1 if metric_of(metric).higher_is_better else -1
        for block in scenario_blocks(values):
            ranks, usable = _rank(sign * values[:, block], status[:, block], study.active[block])
            total[:, block] += ranks * usable
            used[:, block] += usable
    total *= ratio(np.ones(1), used)
    total[:, ~study.active] = np.nan
    return total


def _rank(merit: Floats, status: Array, active: Array) -> tuple[Floats, Array]:
    scored, failed = status == Status.OK, status == Status.FAILED
    usable = (scored | failed | ~active).all(axis=-1) & scored.any(axis=-1)
    merit = np.where(scored, merit.round(_DECIMALS), np.where(failed, -np.inf, np.inf))
    # Skipped pipelines sort after the best, where they take no rank from the others.
    return _average_ranks(merit), usable[..., None]


def _average_ranks(merit: Floats) -> Floats:
    """Rank along the last dimension from 1, ties sharing their mean rank."""
    order = merit.argsort(axis=-1)
    rising = np.take_along_axis(merit, order, -1)
    starts_run = np.ones(merit.shape, dtype=bool)
    starts_run[..., 1:] = rising[..., 1:] != rising[..., :-1]
    starts = np.flatnonzero(starts_run)
    lengths = np.diff(starts, append=merit.size)
    shared = starts % merit.shape[-1] + (lengths + 1) / 2
    ranks = np.empty(merit.shape)
    np.put_along_axis(ranks, order, np.repeat(shared, lengths).reshape(merit.shape), -1)
    return ranks


@remembered
def mean_ranks(results: JobResults) -> Moments:
    ranks = replicate_ranks(results)
    return joined([moments(ranks[:, block]) for block in scenario_blocks(ranks)])


def rank_table(results: JobResults) -> pd.DataFrame:
    ranks = mean_ranks(results)
    columns = {"mean_rank": ranks.mean, "se": ranks.se, "replicates": ranks.size}
    return table_of_cells(results.study, ranks.size > 0, columns)
