"""Which pipeline leads where the answer is given, and by how much."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from seqplan_service.advice.target import WantedMetric
from seqplan_service.findings.grid import Grid, advice_of, grid_of, leading_metric
from seqplan_service.tables.differences import Differences, best_first, differences_from
from seqplan_service.tables.means import Means, Scores, metric_scores, rank_scores
from seqplan_service.tables.memoize import memoized
from seqplan_service.tables.parts import knows_markers
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise
from seqplan_workers.arrays import Indices


@dataclass(frozen=True)
class Leaderboard:
    """The pipelines in the leading metric, at the grid's focus or averaged as the grid says."""

    grid: Grid
    metric: str
    scenarios: Indices
    means: Means
    # The pipelines with a value: the advised one, the rest by merit, then those of no use to a lab.
    order: list[int]
    # The others that are, like the leader, told the true markers or not, and mostly fitted or not.
    rivals: list[int]
    differences: Differences  # from the leader

    @property
    def leader(self) -> int:
        return self.order[0]


def scores_of(results: JobResults, metric: str) -> Scores:
    """A design that was confirmed on a point of the grid has its fresh figures there too."""
    scores, advice = metric_scores(results, metric), advice_of(results)
    design = advice and advice.shown
    if advice and design and design.confirmed and design.on_grid:
        cell = scores.cells[:, design.scenario, design.pipeline]
        cell[0] = design.paired_metrics.get(metric, cell[0])
        wanted = WantedMetric.find(results.study, advice.request.metric)
        if wanted and wanted.source.name == metric:
            cell[0], *ends = wanted.convert(np.array([design.expected, design.low, design.high]))
            cell[2:] = np.where(np.isnan(cell[2:]), np.nan, sorted(ends))
    return scores


@memoized
def leaderboard_of(results: JobResults) -> Leaderboard | None:
    if (grid := grid_of(results)) is None:
        return None
    pipelines = range(len(results.study.pipelines))
    return leaderboard_at(results, grid, leading_metric(results), pipelines)


def leaderboard_at(
    results: JobResults, grid: Grid, metric: str, pipelines: Collection[int]
) -> Leaderboard | None:
    """Return None if none of these pipelines has a value there."""
    study, scenarios = results.study, grid.in_view()
    means, summary = scores_of(results, metric).over(scenarios), summarise(results, metric)
    mostly_fails = (summary.failed - summary.count)[scenarios].sum(axis=0) > 0
    order = [p for p in best_first(means.mean, metric).tolist() if ~np.isnan(means.mean[p])]
    if not (order := [p for p in order if p in pipelines]):
        return None
    design = (advice := advice_of(results)) and advice.shown
    advised = design.pipeline if design and design.scenario in scenarios else None
    kinds = list(zip(mostly_fails, map(knows_markers, study.pipelines), strict=True))
    order.sort(key=lambda p: (p != advised, kinds[p]))
    rivals = [p for p in order[1:] if kinds[p] == kinds[order[0]]]
    differences = differences_from(results, metric, scenarios, order[0])
    return Leaderboard(grid, metric, scenarios, means, order, rivals, differences)


@memoized
def overall_ranks(results: JobResults) -> tuple[int, Means]:
    """The mean ranks over the scenarios that run the same pipelines as the focus, and how many."""
    grid, active = grid_of(results), results.study.active
    assert grid is not None
    alike = np.flatnonzero(grid.included & (active == active[grid.focus]).all(axis=1))
    if grid.kind == "evaluation":  # its other scenarios are only parts of the dataset
        alike = np.array([grid.focus])
    return len(alike), rank_scores(results).over(alike)
