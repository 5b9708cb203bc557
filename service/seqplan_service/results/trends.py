"""What more samples, more reads and other conditions change, in a sentence each."""

from typing import NamedTuple

import numpy as np

from seqplan_service.results.axes import ANY, Level
from seqplan_service.results.measures import metric_measure
from seqplan_service.results.parts import metric_of, model_of
from seqplan_service.results.source import JobResults
from seqplan_service.results.standing import Standing
from seqplan_service.results.summary import summarise
from seqplan_service.results.wording import is_share, metric_title, score, short_number

_NEGLIGIBLE = 0.01  # in any metric: one percentage point


class _Point(NamedTuple):
    level: Level
    mean: float
    se: float


def _curve(results: JobResults, standing: Standing, name: str) -> list[_Point]:
    grid, measure = standing.grid, metric_measure(results, standing.metric)
    points = []
    for level in grid.axes[name].numeric if name in grid.axes else []:
        estimate = measure.over(grid.where({name: level}, grid.averaged()))
        if not np.isnan(mean := estimate.mean[standing.leader]):
            points.append(_Point(grid.axes[name].levels[level], mean, estimate.se[standing.leader]))
    return points


def _change(standing: Standing, first: _Point, last: _Point) -> str:
    metric = standing.metric
    ends = f"from {score(first.mean, metric)} to {score(last.mean, metric)}"
    if score(first.mean, metric) == score(last.mean, metric):
        return f"the {metric_title(metric)} stays at {score(last.mean, metric)}"
    if not abs(last.mean - first.mean) > 2 * np.hypot(first.se, last.se):
        return f"the {metric_title(metric)} goes {ends}, which is within simulation noise"
    return f"the {metric_title(metric)} {'rises' if last.mean > first.mean else 'falls'} {ends}"


def size_trend(results: JobResults, standing: Standing) -> str:
    if len(curve := _curve(results, standing, "samples")) < 2:
        return ""
    first, last = curve[0], curve[-1]
    start = first.level.phrase if standing.grid.axes["samples"].followers else first.level.tick
    return f"From {start} to {last.level.phrase}, {_change(standing, first, last)}."


def condition_range(results: JobResults, standing: Standing) -> str:
    """Say how much the answer hangs on what a lab cannot choose."""
    grid, metric = standing.grid, standing.metric
    means = summarise(results, metric).mean[:, standing.leader]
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


def depth_trend(results: JobResults, standing: Standing) -> str:
    if len(curve := _curve(results, standing, "reads")) < 2:
        return ""

    def depth(point: _Point) -> str:
        if standing.grid.model == "resample":
            return f"{short_number(point.level.number or 0)} reads"
        return point.level.phrase.split(", ")[0]

    first, last = curve[0], curve[-1]
    words = f"From {depth(first)} to {depth(last)} per sample, {_change(standing, first, last)}."
    sign = 1 if metric_of(standing.metric).higher_is_better else -1
    short = [place for place, p in enumerate(curve) if sign * (last.mean - p.mean) > _NEGLIGIBLE]
    if short and short[-1] + 2 < len(curve) and np.hypot(last.se, first.se) < _NEGLIGIBLE:
        little = "a percentage point" if is_share(standing.metric) else f"{_NEGLIGIBLE}"
        words += f" Going beyond {depth(curve[short[-1] + 1])} gains less than {little}."
    model = model_of(results.study.scenarios[standing.grid.focus])
    if model and not model.realistic_depth and not results.study.datasets:
        words += " Real genes vary far more in abundance, so do not choose a depth from this model."
    return words
