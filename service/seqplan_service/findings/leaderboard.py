"""Which pipeline leads where the answer is given, and by how much."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from seqplan_service.advice.target import WantedMetric
from seqplan_service.advice.types import Design
from seqplan_service.findings.asked import advice_of, leading_metric
from seqplan_service.findings.grid import Grid, grid_of
from seqplan_service.tables.differences import Differences, best_first, differences_from
from seqplan_service.tables.means import Means, Scores, metric_scores, rank_scores
from seqplan_service.tables.memoize import memoized
from seqplan_service.tables.parts import knows_markers
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise
from seqplan_workers.arrays import Indices
from seqplan_workers.metrics import metric_of
from seqplan_workers.metrics.base import Metric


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

    @property
    def classes(self) -> int:
        return self.grid.study.scenarios[self.grid.focus].shape.classes

    @property
    def measure(self) -> Metric:
        """The metric as it is for this many classes."""
        return metric_of(self.metric, self.classes)


def scores_of(results: JobResults, metric: str) -> Scores:
    """A design that was confirmed on a point of the grid has its fresh figures there too.

    The other pipelines there shared its samples and its luck, so they keep their distance from it.
    """
    scores = metric_scores(results, metric)
    if fresh := fresh_figures(results, metric):
        design, (mean, *ends) = fresh
        cells, own, values = scores.cells[:, design.scenario], design.pipeline, [0, 2, 3]
        bounds = metric_of(metric, results.study.classes).bounds
        cells[values] = np.clip(cells[values] + mean - cells[0, own], *bounds)
        cells[0, own] = mean
        if ends and not np.isnan(cells[2:, own]).any():
            cells[2:, own] = sorted(ends)
    return scores


def fresh_figures(results: JobResults, metric: str) -> tuple[Design, list[float]] | None:
    """The design that was confirmed on a point of the grid, with its mean and any range."""
    design = (advice := advice_of(results)) and advice.shown
    if not (advice and design and design.confirmed and design.on_grid):
        return None
    if advice.request.clinical_targets:  # its thresholds were not those of the grid
        return None
    wanted = WantedMetric.find(results.study, advice.request.metric)
    if wanted and wanted.source.name == metric:
        return design, wanted.convert(np.array([design.expected, design.low, design.high])).tolist()
    return (design, [design.paired_metrics[metric]]) if metric in design.paired_metrics else None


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
