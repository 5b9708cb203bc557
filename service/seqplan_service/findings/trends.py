"""What more samples, more reads and other conditions change."""

from typing import Literal, NamedTuple

import numpy as np

from seqplan_service.findings.axes import ANY, Level
from seqplan_service.findings.changes import change_between
from seqplan_service.findings.leaderboard import Leaderboard, scores_of
from seqplan_service.findings.types import Point, Trend
from seqplan_service.tables.source import JobResults
from seqplan_service.words import short_number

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
    axis, first, last = grid.axes[name], curve[0], curve[-1]
    change = change_between(results, board, first.scenarios, last.scenarios)
    is_real = abs(last.point.mean - first.point.mean) > change.margin
    return Trend(
        axis=name,
        unit="" if axis.followers else axis.title,
        held=grid.held([name, *grid.averaged()]),
        first=first.point,
        last=last.point,
        is_beyond_noise=is_real,
        enough=_enough(results, board, curve) if is_real and name == "reads" else None,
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
        if not np.isnan(mean := scores.over(scenarios).mean[leader]):
            steps.append(
                _Step(Point(level=text(axis.levels[level]), mean=mean), scenarios.tolist())
            )
    return steps


def _enough(results: JobResults, board: Leaderboard, curve: list[_Step]) -> str | None:
    last, sign = curve[-1], board.measure.sign
    behind = [sign * (step.point.mean - last.point.mean) > _NEGLIGIBLE for step in curve]
    if not any(behind):
        return None
    enough = curve[np.flatnonzero(behind)[-1] + 1]
    change = change_between(results, board, enough.scenarios, last.scenarios)
    return enough.point.level if enough is not last and change.se < _NEGLIGIBLE / 2 else None


def condition_range(results: JobResults, board: Leaderboard) -> tuple[Point, Point] | None:
    """How much the answer hangs on what a lab cannot choose."""
    grid, means = board.grid, scores_of(results, board.metric).cells[0, :, board.leader]
    names = [axis.name for axis in grid.conditions]
    scenarios = [s for s in grid.where(free=names).tolist() if not np.isnan(means[s])]
    if not names or len(scenarios) < 2:
        return None

    def end(scenario: int) -> Point:
        levels = [(axis, axis.level_of[scenario]) for axis in grid.conditions]
        phrases = [axis.levels[level].phrase for axis, level in levels if level != ANY]
        return Point(level=", ".join(phrases), mean=means[scenario])

    return end(min(scenarios, key=means.__getitem__)), end(max(scenarios, key=means.__getitem__))
