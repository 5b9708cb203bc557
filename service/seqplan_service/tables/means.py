"""Estimates for one scenario, or for the average of several."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seqplan_service.tables.ranks import mean_ranks, replicate_ranks
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.statistics import averaged
from seqplan_service.tables.summary import summarise
from seqplan_workers.arrays import Floats, Indices


class Means(NamedTuple):
    """Each is by pipeline, and NaN where unknown."""

    mean: Floats
    se: Floats
    low: Floats  # the dataset's own uncertainty
    high: Floats


@dataclass(frozen=True)
class Scores:
    """A metric or the rank. It reads the replicates only if an average needs them."""

    cells: Floats  # the fields of `Means` × scenario × pipeline
    read: Callable[[], Floats]
    is_rank: bool = False

    @cached_property
    def replicates(self) -> Floats:
        return self.read()

    def over(self, scenarios: Indices) -> Means:
        if len(scenarios) == 1:
            return Means(*self.cells[:, scenarios[0]])
        unknown = np.full(self.cells.shape[-1], np.nan)
        if len(scenarios) == 0:
            return Means(unknown, unknown, unknown, unknown)
        return Means(*averaged(self.replicates, scenarios), unknown, unknown)


def metric_scores(results: JobResults, metric: str) -> Scores:
    summary = summarise(results, metric)
    cells = np.stack([summary.mean, summary.se, summary.low, summary.high])
    return Scores(cells, lambda: results.values(metric))


def rank_scores(results: JobResults) -> Scores:
    ranks = mean_ranks(results)
    cells = np.stack([ranks.mean, ranks.se, *np.full((2, *ranks.mean.shape), np.nan)])
    return Scores(cells, lambda: replicate_ranks(results), is_rank=True)
