"""The report's charts as plots for a browser, so that both show the same points."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from seqplan_service.advice.types import Advice
from seqplan_service.findings.axes import Axis
from seqplan_service.findings.leaderboard import Leaderboard, scores_of
from seqplan_service.render.designs import priced
from seqplan_service.render.explorer.types import Guide, Key, Line, Mark, Plot, Ruler
from seqplan_service.render.figures import curves, panels, planning, predictions
from seqplan_service.render.figures.chart import INK, MARKERS, Look, Panel, Series
from seqplan_service.render.figures.densities import density_panel
from seqplan_service.render.figures.scales import span_of
from seqplan_service.render.levels import axis_title, phrase_of
from seqplan_service.render.scenarios import context_of, scenario_name
from seqplan_service.tables.source import JobResults
from seqplan_service.words import capital, score
from seqplan_workers.arrays import Floats

_MOST_CURVES = 2
_INCHES = {"x": 4.5, "y": 2.0}  # on a desktop; a narrow screen drops the ticks that collide
_TITLES = {"roc": "ROC curves", "calibration": "Calibration"}
_FALSE_ALARMS = (0.05, 0.1, 0.2)  # where a ROC curve is read out
_GREYS = [INK, "#55646c", "#7f8f96", "#a9b7bc"]  # colours stand for pipelines

Reading = Callable[[Series, int], str]


def key_of(label: str, look: Look, has_marker: bool = True) -> Key:
    marker = MARKERS.index(look.marker) if has_marker else None
    return Key(label=label, colour=look.colour, marker=marker, dashed=look.dashed)


def frontier_plot(advice: Advice) -> Plot:
    chart = planning.frontier_chart(advice)
    request, shown = advice.request, filter(None, (*advice.frontier, advice.design))
    designs = {each.cost: priced(each, request.currency) for each in shown}
    return _plot(
        "What money buys",
        f"{planning.frontier_note(advice)} {chart.note}",
        chart.panels[0],
        _point_reading(designs, "sensitivity" if request.clinical_targets else request.metric),
        has_legend=True,
    )


def evidence_plots(results: JobResults, board: Leaderboard, looks: dict[int, Look]) -> list[Plot]:
    return [
        *_curves(results, board, looks),
        *_genes(results, board),
        *_density(results, board, looks),
    ]


def prediction_plots(results: JobResults, board: Leaderboard) -> Iterator[Plot]:
    for figure in predictions.figures(results, board):
        chart = figure.build()
        panel, note = chart.panels[0], f"{figure.caption} {chart.note}"
        yield _plot(_TITLES[figure.name], note, panel, _share_reading(panel), has_legend=True)


def _share_reading(panel: Panel) -> Reading:
    def reading(series: Series, point: int) -> str:
        if series.kind == "curve":
            marked = np.searchsorted(series.x, _FALSE_ALARMS, side="right") - 1
            if len(series.x) == 2 or point not in marked:  # a line of two points is a diagonal
                return ""
        shares = f"{panel.x.label} {series.x[point]:.0%}, {panel.y.label} {series.y[point]:.0%}"
        return capital(": ".join(filter(None, [series.label, shares])))

    return reading


def _curves(results: JobResults, board: Leaderboard, looks: dict[int, Look]) -> Iterator[Plot]:
    """Against samples and reads, or against conditions where those do not vary."""
    grid, scores = board.grid, scores_of(results, board.metric)
    designs = [grid.axes[name] for name in ("samples", "reads") if name in grid.axes]
    axes = [*designs, *grid.conditions]
    free = grid.averaged()
    for x in [axis for axis in axes if curves.panel_levels(grid, axis, None, free)][:_MOST_CURVES]:
        yield _plot(
            f"{capital(board.measure.title)} against {axis_title(x)}",
            f"{context_of(grid, [x.name], free)} {curves.how_to_read(board, x)}",
            curves.curve_panel(results, board, scores, looks, x, {}, free),
            _point_reading(_phrases(x), board.metric),
        )


def _phrases(axis: Axis) -> dict[float, str]:
    places, _ = curves.x_scale(axis)
    return {place: phrase_of(level) for place, level in zip(places, axis.levels, strict=True)}


def _genes(results: JobResults, board: Leaderboard) -> Iterator[Plot]:
    for figure in panels.figures(results, board):
        chart = figure.build()
        panel = chart.panels[0]
        greys = reversed(_GREYS[: len(panel.series)])
        series = [
            replace(each, look=each.look._replace(colour=grey))
            for each, grey in zip(panel.series, greys, strict=True)
        ]
        sizes = {place: f"{tick} genes" for place, tick in (panel.x.ticks or {}).items()}
        yield _plot(
            f"{capital(board.measure.title)} against the number of genes",
            f"{chart.note} Each number of genes has its best pipeline.",
            replace(panel, series=series),
            _point_reading(sizes, board.metric),
            has_legend=True,
        )


def _density(results: JobResults, board: Leaderboard, looks: dict[int, Look]) -> Iterator[Plot]:
    def peak(curve: Series, point: int) -> str:
        if point != curve.y.argmax():
            return ""
        return f"{curve.label}: most often near {score(curve.x[point], board.metric)}"

    panel = density_panel(board, results.values(board.metric), looks, {})
    if panel.series:
        note = (
            f"How it varies between replicates, with {scenario_name(board.grid, board.grid.focus)}."
        )
        yield _plot(f"Spread of the {board.measure.title}", note, panel, peak)


def _point_reading(places: Mapping[float, str], metric: str) -> Reading:
    def reading(series: Series, point: int) -> str:
        if series.kind == "curve":
            return ""
        where = "; ".join(filter(None, [series.label, places[series.x[point]]]))
        band = _pair(series.band, point)
        ends = f" ({score(band[0], metric)} to {score(band[1], metric)})" if band else ""
        return f"{capital(where)}: {score(series.y[point], metric)}{ends}"

    return reading


def _plot(title: str, note: str, panel: Panel, reading: Reading, has_legend: bool = False) -> Plot:
    lines = [_line(series, reading) for series in panel.series]
    return Plot(
        title=title,
        note=note.strip(),
        x=_ruler(panel, "x"),
        y=_ruler(panel, "y"),
        lines=lines,
        guides=[Guide(on=on, value=at, label=capital(text)) for on, at, text in panel.rules],
        legend=[line.key for line in lines if has_legend and line.key.label],
    )


def _line(series: Series, reading: Reading) -> Line:
    marks = [
        Mark(
            x=series.x[point],
            y=series.y[point],
            whisker=_pair(series.whiskers, point),
            band=_pair(series.band, point),
            reading=reading(series, point),
        )
        for point in range(len(series.x))
    ]
    key = key_of(capital(series.label), series.look, any(mark.reading for mark in marks))
    return Line(key=key, marks=marks, is_ringed=series.kind == "dots")


def _pair(ends: tuple[Floats, Floats] | None, point: int) -> tuple[float, float] | None:
    if ends is None or np.isnan(pair := (ends[0][point], ends[1][point])).any():
        return None
    return pair


def _ruler(panel: Panel, on: str) -> Ruler:
    scale, span = getattr(panel, on), span_of([panel], on, _INCHES[on])
    ticks = sorted(span.ticks.items())
    return Ruler(title=capital(scale.label), log=scale.log, limits=span.limits, ticks=ticks)
