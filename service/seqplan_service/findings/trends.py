"""What more samples, more reads and other conditions change."""

from typing import Literal, NamedTuple

import numpy as np

from seqplan_service.findings.changes import change_between, mean_change
from seqplan_service.findings.leaderboard import Leaderboard, scores_of
from seqplan_service.findings.types import Point, Trend
from seqplan_service.tables.source import JobResults

_NEGLIGIBLE = 0.01  # in any metric: one percentage point


class _Step(NamedTuple):
    point: Point
    scenarios: list[int]


def trends_of(results: JobResults, board: Leaderboard) -> list[Trend]:
    return [trend for axis in ("samples", "reads") if (trend := _trend(results, board, axis))]


def _trend(
    results: JobResults, board: Leaderboard, name: Literal["samples", "reads"]
) -> Trend | None:
    grid = board.grid
    if name not in grid.axes or len(curve := _curve(results, board, name)) < 2:
        return None
    first, last = curve[0], curve[-1]
    change = change_between(results, board, first.scenarios, last.scenarios)
    is_real = abs(change.mean) > change.margin
    return Trend(
        axis=name,
        first=first.point,
        last=last.point,
        is_beyond_noise=is_real,
        enough_scenario=_enough(results, board, curve) if is_real and name == "reads" else None,
        negligible=_NEGLIGIBLE,
    )


def _curve(results: JobResults, board: Leaderboard, name: str) -> list[_Step]:
    grid, leader, scores = board.grid, board.leader, scores_of(results, board.metric)
    axis, steps = grid.axes[name], []
    for level in axis.numeric:
        scenarios = grid.where({name: level}, grid.averaged())
        if not np.isnan(mean := scores.over(scenarios).mean[leader]):
            steps.append(_Step(Point(scenario=scenarios[0], mean=mean), scenarios.tolist()))
    return steps


def _enough(results: JobResults, board: Leaderboard, curve: list[_Step]) -> int | None:
    last, sign = curve[-1], board.measure.sign
    gaps = (mean_change(results, board, last.scenarios, step.scenarios) for step in curve)
    behind = [sign * gap > _NEGLIGIBLE for gap in gaps]
    if not any(behind):
        return None
    enough = curve[np.flatnonzero(behind)[-1] + 1]
    change = change_between(results, board, enough.scenarios, last.scenarios)
    return enough.point.scenario if enough is not last and change.se < _NEGLIGIBLE / 2 else None


def condition_range(results: JobResults, board: Leaderboard) -> tuple[Point, Point] | None:
    """How much the answer hangs on what a lab cannot choose."""
    grid, means = board.grid, scores_of(results, board.metric).cells[0, :, board.leader]
    names = [axis.name for axis in grid.conditions]
    scenarios = [s for s in grid.where(free=names).tolist() if not np.isnan(means[s])]
    if not names or len(scenarios) < 2:
        return None
    least, most = (end(scenarios, key=means.__getitem__) for end in (min, max))
    return Point(scenario=least, mean=means[least]), Point(scenario=most, mean=means[most])
