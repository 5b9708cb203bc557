"""What more samples, more reads and other conditions change."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.special import stdtrit

from seqplan_service.findings.axes import ANY, Level
from seqplan_service.findings.leaderboard import Leaderboard, scores_of
from seqplan_service.findings.types import Point, Trend
from seqplan_service.tables.covariance import dataset_covariance
from seqplan_service.tables.parts import model_of
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.statistics import moments
from seqplan_service.words import short_number
from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.metrics import metric_of

_FEWEST_PAIRS = 10
_NEGLIGIBLE = 0.01  # in any metric: one percentage point


class _Step(NamedTuple):
    point: Point
    se: float
    replicates: Floats  # each one's mean over the point's scenarios
    scenarios: Indices


def trends_of(results: JobResults, board: Leaderboard) -> list[Trend]:
    return [trend for axis in ("samples", "reads") if (trend := _trend(results, board, axis))]


def _trend(
    results: JobResults, board: Leaderboard, name: Literal["samples", "reads"]
) -> Trend | None:
    grid = board.grid
    if name not in grid.axes or len(curve := _curve(results, board, name)) < 2:
        return None
    axis, first, last = grid.axes[name], curve[0], curve[-1]
    is_real = abs(last.point.mean - first.point.mean) > _noise(results, board, first, last)
    levels_off = is_real and name == "reads"
    return Trend(
        axis=name,
        unit="" if axis.followers else axis.title,
        held=grid.held([name, *grid.averaged()]),
        first=first.point,
        last=last.point,
        is_beyond_noise=is_real,
        enough=_enough(curve, metric_of(board.metric).sign) if levels_off else None,
        negligible=_NEGLIGIBLE,
    )


def _curve(results: JobResults, board: Leaderboard, name: str) -> list[_Step]:
    grid, leader, scores = board.grid, board.leader, scores_of(results, board.metric)
    axis, steps = grid.axes[name], []

    def text(level: Level) -> str:
        is_achieved = name == "reads" and (grid.kind == "evaluation" or level.is_named)
        if axis.followers:
            return level.phrase
        return short_number(level.number or 0) if is_achieved else level.tick

    for level in axis.numeric:
        scenarios = grid.where({name: level}, grid.averaged())
        mean, se, _, _ = (array[leader] for array in scores.over(scenarios))
        if not np.isnan(mean):
            replicates = scores.replicates[:, scenarios, leader].mean(axis=1)
            point = Point(level=text(axis.levels[level]), mean=mean)
            steps.append(_Step(point, se, replicates, scenarios))
    return steps


def _noise(results: JobResults, board: Leaderboard, first: _Step, last: _Step) -> float:
    """The change that luck would exceed one time in twenty."""
    paired = moments(last.replicates - first.replicates)
    variance = _error_of_change(first, last) ** 2
    if board.grid.kind == "evaluation":  # all splits share their samples, and so their luck
        ends, spread = [*first.scenarios, *last.scenarios], paired.sd**2
        # Predictions show that luck. Without them, the spread between splits stands in for it.
        if (seen := _variance_between_datasets(results, board, ends)) is not None:
            variance, spread = max(variance, seen), np.zeros_like(spread)
        scenario = results.study.scenarios[ends[-1]]
        if model := model_of(scenario):
            variance += float(model.lasting_variance(spread, board.metric, scenario.shape))
    return float(stdtrit(paired.size - 1, 0.975) * np.sqrt(variance))


def _variance_between_datasets(
    results: JobResults, board: Leaderboard, ends: list[int]
) -> float | None:
    """Of the leader's change between two scenarios, if their predictions were kept."""
    if len(ends) != 2:
        return None
    both = dataset_covariance(results, board.metric, ends, [board.leader])
    return None if both is None else float(np.trace(both) - 2 * both[0, 1])


def _error_of_change(first: _Step, last: _Step) -> float:
    """Scenarios that share draws differ more surely than their own errors suggest."""
    paired = moments(last.replicates - first.replicates)
    return float(paired.se if paired.size >= _FEWEST_PAIRS else np.hypot(first.se, last.se))


def _enough(curve: list[_Step], sign: int) -> str | None:
    last = curve[-1]
    behind = [sign * (step.point.mean - last.point.mean) > _NEGLIGIBLE for step in curve]
    if not any(behind):
        return None
    enough = curve[np.flatnonzero(behind)[-1] + 1]
    is_sure = enough is not last and _error_of_change(enough, last) < _NEGLIGIBLE / 2
    return enough.point.level if is_sure else None


def condition_range(results: JobResults, board: Leaderboard) -> tuple[Point, Point] | None:
    """How much the answer hangs on what a lab cannot choose."""
    grid, means = board.grid, scores_of(results, board.metric).cells[0, :, board.leader]
    names = [axis.name for axis in grid.conditions]
    scenarios = [s for s in grid.where(free=names).tolist() if not np.isnan(means[s])]
    if len(scenarios) < 2:
        return None

    def end(scenario: int) -> Point:
        levels = [(axis, axis.level_of[scenario]) for axis in grid.conditions]
        phrases = [axis.levels[level].phrase for axis, level in levels if level != ANY]
        return Point(level=", ".join(phrases), mean=means[scenario])

    return end(min(scenarios, key=means.__getitem__)), end(max(scenarios, key=means.__getitem__))
