"""Where in its grid a result stands, in words."""

from collections.abc import Collection
from typing import Any

from seqplan_service.findings.axes import Axis, level_in
from seqplan_service.findings.grid import Grid
from seqplan_service.findings.types import Findings, Focus, Point, Trend
from seqplan_service.render.levels import axis_title, phrase_of, tick_of
from seqplan_service.tables.parts import controls_of
from seqplan_service.words import counted, listed, short_number

_CONTROL_PHRASES = {
    "shuffled": "shuffled labels",
    "matched": "classes matched within batches",
    "covariates": "covariates in the genes’ place",
    "both": "covariates beside the genes",
}


def context_of(grid: Grid, shown: Collection[str] = (), free: Collection[str] = ()) -> str:
    """Say in sentences what is held fixed and what is averaged."""
    held = [phrase_of(level) for level in grid.held([*shown, *free])]
    mixed = [grid.axes[name] for name in free if name in grid.axes and name not in shown]
    over = [f"{axis_title(axis)} ({counted(len(axis.levels), 'value')})" for axis in mixed]
    along = [
        f"Changing along with {axis_title(axis)}: {listed(map(axis_title, axis.followers))}."
        for name, axis in grid.axes.items()
        if name in shown and axis.followers and axis.levels[0].number is not None
    ]
    return " ".join(
        along
        + ([f"Held at {listed(held)}."] if held else [])
        + ([f"Averaged over {listed(over)}."] if over else [])
    )


def scenario_name(grid: Grid, scenario: int) -> str:
    """Name one scenario by its levels, or by its size if it is the only one."""
    levels = [level for axis in grid.axes.values() for level in axis.levels_at(scenario)]
    if "samples" not in grid.axes:
        levels.insert(0, level_in(grid.study, grid.study.scenarios[scenario], "samples"))
    return ", ".join(map(phrase_of, levels))


def worded_places(findings: Findings, grid: Grid) -> dict[str, Any]:
    """The fields of the findings that point into the grid, with their words."""
    ends = findings.conditions
    return {
        "focus": findings.focus and _focus(grid, findings.focus),
        "trends": [_trend(grid, trend) for trend in findings.trends],
        "conditions": ends and tuple(_condition(grid, end) for end in ends),
    }


def _focus(grid: Grid, focus: Focus) -> Focus:
    controls = [_CONTROL_PHRASES[each] for each in controls_of(grid.study.scenarios[grid.focus])]
    return focus.model_copy(update={"setting": [*map(phrase_of, grid.setting()), *controls]})


def _trend(grid: Grid, trend: Trend) -> Trend:
    axis, enough = grid.axes[trend.axis], trend.enough_scenario
    first, last = (
        end.model_copy(update={"level": _step(grid, axis, end.scenario)})
        for end in (trend.first, trend.last)
    )
    words = {
        "unit": "" if axis.followers else axis_title(axis),
        "held": [phrase_of(level) for level in grid.held([axis.name, *grid.averaged()])],
        "first": first,
        "last": last,
        "enough": None if enough is None else _step(grid, axis, enough),
    }
    return trend.model_copy(update=words)


def _step(grid: Grid, axis: Axis, scenario: int) -> str:
    (level,) = axis.levels_at(scenario)
    if axis.followers:
        return phrase_of(level)
    is_achieved = axis.name == "reads" and (grid.kind == "evaluation" or level.is_named)
    return short_number(level.number or 0) if is_achieved else tick_of(level)


def _condition(grid: Grid, end: Point) -> Point:
    levels = [level for axis in grid.conditions for level in axis.levels_at(end.scenario)]
    return end.model_copy(update={"level": ", ".join(map(phrase_of, levels))})
