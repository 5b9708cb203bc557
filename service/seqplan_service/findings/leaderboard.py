"""Which pipeline leads where the answer is given, and by how much."""

from dataclasses import dataclass

import numpy as np

from seqplan_service.findings.grid import Grid, grid_of
from seqplan_service.tables.differences import best_first
from seqplan_service.tables.means import Means, metric_measure, rank_measure
from seqplan_service.tables.memoize import memoized
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.statistics import averaged
from seqplan_service.tables.summary import summarise
from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.spec.study import Pipeline


@dataclass(frozen=True)
class Leaderboard:
    """The pipelines in the first metric, at the grid's focus or averaged as the grid says."""

    grid: Grid
    metric: str
    scenarios: Indices
    estimate: Means
    # The pipelines with a value: the advised one, the rest by merit, then those of no use to a lab.
    order: list[int]
    difference: Floats  # from the first of them, paired
    difference_se: Floats

    @property
    def leader(self) -> int:
        return self.order[0]


def knows_markers(pipeline: Pipeline) -> bool:
    """Such a pipeline is a yardstick: no real study knows its markers beforehand."""
    return pipeline.fields.get("selection") == "markers"


@memoized
def leaderboard_of(results: JobResults) -> Leaderboard | None:
    if (grid := grid_of(results)) is None:
        return None
    study, metric = results.study, results.study.metrics[0]
    scenarios = grid.where(free=grid.averaged()) if grid.averages else np.array([grid.focus])
    measure, summary = metric_measure(results, metric), summarise(results, metric)
    estimate = measure.over(scenarios)
    mostly_fails = (summary.failed - summary.count)[scenarios].sum(axis=0) > 0
    order = [p for p in best_first(estimate.mean, metric).tolist() if ~np.isnan(estimate.mean[p])]
    advised = ((results.advice or {}).get("design") or {}).get("pipeline")
    order.sort(key=lambda p: (p != advised, mostly_fails[p], knows_markers(study.pipelines[p])))
    values = measure.replicates[:, scenarios]
    values -= values[..., order[:1]]
    difference, se = averaged(values, np.arange(len(scenarios)))
    return Leaderboard(grid, metric, scenarios, estimate, order, difference, se)


@memoized
def overall_ranks(results: JobResults) -> tuple[int, Means]:
    """The mean ranks over the scenarios that run the same pipelines as the focus, and how many."""
    grid, active = grid_of(results), results.study.active
    assert grid is not None
    alike = np.flatnonzero(grid.included & (active == active[grid.focus]).all(axis=1))
    if grid.model == "resample":  # its other scenarios are only parts of the dataset
        alike = np.array([grid.focus])
    return len(alike), rank_measure(results).over(alike)
