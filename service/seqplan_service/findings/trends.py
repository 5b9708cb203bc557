"""What more samples, more reads and other conditions change, in a sentence each."""

from typing import NamedTuple

import numpy as np

from seqplan_service.findings.axes import ANY, Level
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.render.wording import is_share, listed, metric_title, score, short_number
from seqplan_service.tables.means import metric_measure
from seqplan_service.tables.parts import metric_of, model_of
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.statistics import moments
from seqplan_service.tables.summary import summarise
from seqplan_workers.arrays import Floats

_FEWEST_PAIRS = 10
_NEGLIGIBLE = 0.01  # in any metric: one percentage point


class _Point(NamedTuple):
    level: Level
    mean: float
    se: float
    replicates: Floats  # each one's mean over the point's scenarios


def _curve(results: JobResults, board: Leaderboard, name: str) -> list[_Point]:
    grid, leader, measure = (
        board.grid,
        board.leader,
        metric_measure(results, board.metric),
    )
    points = []
    for level in grid.axes[name].numeric if name in grid.axes else []:
        scenarios = grid.where({name: level}, grid.averaged())
        mean, se, _, _ = (array[leader] for array in measure.over(scenarios))
        if not np.isnan(mean):
            replicates = measure.replicates[:, scenarios, leader].mean(axis=1)
            points.append(_Point(grid.axes[name].levels[level], mean, se, replicates))
    return points


def _error_of_change(first: _Point, last: _Point) -> float:
    """Scenarios that share draws differ more surely than their own errors suggest."""
    paired = moments(last.replicates - first.replicates)
    return float(paired.se if paired.size >= _FEWEST_PAIRS else np.hypot(first.se, last.se))


def _change(board: Leaderboard, first: _Point, last: _Point) -> str:
    metric = board.metric
    ends = f"from {score(first.mean, metric)} to {score(last.mean, metric)}"
    if score(first.mean, metric) == score(last.mean, metric):
        return f"the {metric_title(metric)} stays at {score(last.mean, metric)}"
    if not abs(last.mean - first.mean) > 2 * _error_of_change(first, last):
        return f"the {metric_title(metric)} goes {ends}, which is within simulation noise"
    return f"the {metric_title(metric)} {'rises' if last.mean > first.mean else 'falls'} {ends}"


def _opening(results: JobResults, board: Leaderboard, varied: str) -> str:
    """Advice replaces the sentence that says where the answer stands, so say it here."""
    held = board.grid.held([varied, *board.grid.averaged()])
    return f"With {listed(held)}, going from" if results.advice and held else "From"


def size_trend(results: JobResults, board: Leaderboard) -> str:
    if len(curve := _curve(results, board, "samples")) < 2:
        return ""
    first, last = curve[0], curve[-1]
    start = first.level.phrase if board.grid.axes["samples"].followers else first.level.tick
    opening = _opening(results, board, "samples")
    return f"{opening} {start} to {last.level.phrase}, {_change(board, first, last)}."


def condition_range(results: JobResults, board: Leaderboard) -> str:
    """Say how much the answer hangs on what a lab cannot choose."""
    grid, metric = board.grid, board.metric
    means = summarise(results, metric).mean[:, board.leader]
    names = [axis.name for axis in grid.conditions]
    scenarios = [s for s in grid.where(free=names).tolist() if not np.isnan(means[s])]
    if len(scenarios) < 2:
        return ""

    def end(scenario: int) -> str:
        levels = [(axis, axis.level_of[scenario]) for axis in grid.conditions]
        phrases = [axis.levels[level].phrase for axis, level in levels if level != ANY]
        return f"{score(means[scenario], metric)} ({', '.join(phrases)})"

    least, most = (pick(scenarios, key=means.__getitem__) for pick in (min, max))
    return f"Over the conditions, the {metric_title(metric)} runs from {end(least)} to {end(most)}."


def depth_trend(results: JobResults, board: Leaderboard) -> str:
    if len(curve := _curve(results, board, "reads")) < 2:
        return ""

    def depth(point: _Point) -> str:
        is_achieved = board.grid.model == "resample" or point.level.is_named
        return short_number(point.level.number or 0) if is_achieved else point.level.tick

    first, last = curve[0], curve[-1]
    words = (
        f"{_opening(results, board, 'reads')} {depth(first)} to {depth(last)} reads per sample, "
        f"{_change(board, first, last)}."
    )
    sign = 1 if metric_of(board.metric).higher_is_better else -1
    short = [place for place, p in enumerate(curve) if sign * (last.mean - p.mean) > _NEGLIGIBLE]
    enough = curve[short[-1] + 1] if short else last
    if enough is not last and _error_of_change(enough, last) < _NEGLIGIBLE / 2:
        little = "a percentage point" if is_share(board.metric) else f"{_NEGLIGIBLE}"
        words += f" Going beyond {depth(enough)} reads gains less than {little}."
    model = model_of(results.study.scenarios[board.grid.focus])
    if model and not model.realistic_depth and not results.study.datasets:
        words += " Real genes vary far more in abundance, so do not choose a depth from this model."
    return words
