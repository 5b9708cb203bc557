"""Probability densities of the first metric over replicates."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from seqplan_service.findings.axes import Axis
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.render.figures import pipeline_styles as styles
from seqplan_service.render.figures.chart import (
    COLOURS,
    INK,
    Chart,
    Figure,
    Look,
    Panel,
    Scale,
    Series,
    metric_scale,
)
from seqplan_service.render.figures.curves import LATENT
from seqplan_service.render.levels import phrase_of, tick_of
from seqplan_service.render.scenarios import context_of
from seqplan_service.tables.densities import densities
from seqplan_service.tables.source import JobResults
from seqplan_workers.arrays import Floats

_CUSTOMARY_DEPTHS = (25e6, 50e6)
_MOST_CLASSIFIERS = 4
_SPIKE_WIDTH = 0.015
_FAINT = 0.004  # of a curve's peak: the tail beyond is not worth the room
_Y = Scale("probability density", "hidden", bounds=(0, np.inf), include=0)


def figures(results: JobResults, board: Leaderboard) -> Iterator[Figure]:
    subject = f"Probability density of the {board.measure.title} over replicates"
    yield Figure("densities", f"{subject}.", partial(_by_pipeline, results, board))
    reads = board.grid.axes.get("reads")
    if not reads or not 2 == sum(level.is_named for level in reads.levels) < len(reads.levels):
        return
    variants: dict[str, list[int]] = {}
    for pipeline in sorted(board.order):
        written = str(results.study.pipelines[pipeline].fields.get("classifier"))
        variants.setdefault(re.findall(r"\w+", written)[0], []).append(pipeline)
    for name, pipelines in list(variants.items())[:_MOST_CLASSIFIERS]:
        caption = (
            f"{subject} for {styles.title(board, pipelines[0]).split(',')[0]}, at several depths. "
            f"Every row repeats SAGE and latent data, for comparison. {LATENT}"
        )
        build = partial(_by_technology, results, board, reads, pipelines[:3])
        yield Figure(f"densities-{name}", caption, build)


def _y(series: list[Series]) -> Scale:
    """Let the spike of a constant result run off the top, or it would flatten all other curves."""
    peaks = [curve.y.max() for curve in series if np.ptp(curve.x) > _SPIKE_WIDTH]
    return replace(_Y, bounds=(0, 1.3 * max(peaks, default=np.inf)))


def _curve(
    board: Leaderboard, values: Floats, levels: dict[str, int], name: str, look: Look
) -> list[Series]:
    """Estimate from one pipeline's replicates × scenarios, if it has any value at these levels."""
    scenario = board.grid.where(levels)[:1]
    if np.isnan(values[:, scenario]).all():
        return []
    (x,), (density,) = densities(board.grid.study, board.metric, scenario, values[:, scenario])
    seen = np.flatnonzero(density > _FAINT * density.max())
    part = slice(seen[0], seen[-1] + 1)
    return [Series(name, x[part], density[part], look, "curve")]


def _by_pipeline(results: JobResults, board: Leaderboard) -> Chart:
    """The pipelines overlaid, at both ends of the first two axes."""
    grid, values = board.grid, results.values(board.metric)
    axes = sorted(grid.axes.values(), key=lambda a: (a.name != "samples", a.name != "reads"))
    axes = axes[: 1 if grid.kind == "evaluation" else 2]
    cells: list[dict[str, int]] = [{}]
    for axis in axes:
        usable = axis.numeric if len(axis.numeric) > 1 else list(range(len(axis.levels)))
        ends = axis.spread(3) if len(axes) == 1 else [usable[0], usable[-1]]
        cells = [{**cell, axis.name: level} for cell in cells for level in ends]
    cells = [cell for cell in cells if len(grid.where(cell))] or [{}]
    panels = [density_panel(board, values, styles.looks(board), cell) for cell in cells]
    note = styles.note(board, context_of(grid, cells[0]))
    return Chart(panels, 2 if len(panels) == 4 else 3, note, "x", 1.2 if len(panels) > 3 else 1.5)


def density_panel(
    board: Leaderboard, values: Floats, looks: dict[int, Look], levels: dict[str, int]
) -> Panel:
    series = [
        curve
        for p, look in looks.items()
        for curve in _curve(board, values[..., p], levels, styles.title(board, p), look)
    ]
    title = ", ".join(phrase_of(board.grid.axes[name].levels[at]) for name, at in levels.items())
    return Panel(title, series, metric_scale(board.measure), _y(series))


def depth_rows(reads: Axis) -> list[int]:
    """The two shallowest depths, where reads matter most, and those nearest to customary ones."""
    depths = [place for place in reads.numeric if not reads.levels[place].is_named]
    if len(depths) <= 4:
        return depths
    rows = depths[:2]
    for wanted in _CUSTOMARY_DEPTHS:
        distance = {p: abs(np.log((reads.levels[p].number or 1) / wanted)) for p in depths}
        rows.append(min((p for p in depths if p not in rows), key=distance.__getitem__))
    return sorted(rows)


def _by_technology(
    results: JobResults, board: Leaderboard, reads: Axis, pipelines: list[int]
) -> Chart:
    """One classifier: a row for each depth, a column for each selection, the end sizes overlaid."""
    grid, values = board.grid, results.values(board.metric)
    samples = grid.axes.get("samples")
    sizes = (
        {"": {}}
        if not samples
        else {
            f", {phrase_of(samples.levels[level])}": {"samples": level}
            for level in samples.spread(2)
        }
    )
    named = [place for place, level in enumerate(reads.levels) if level.is_named][::-1]
    panels = []
    for depth in depth_rows(reads):
        sources = [(tick_of(reads.levels[place]), place) for place in named] + [("RNA-seq", depth)]
        colours = [INK, COLOURS[4], COLOURS[0]]
        for pipeline in pipelines:
            series = [
                curve
                for (source, level), colour in zip(sources, colours, strict=True)
                for place, (size, levels) in enumerate(sizes.items())
                for curve in _curve(
                    board,
                    values[..., pipeline],
                    {**levels, "reads": level},
                    source + size,
                    Look(colour, dashed=place < len(sizes) - 1),
                )
            ]
            title = f"{phrase_of(reads.levels[depth])} · {styles.title(board, pipeline)}"
            panels.append(Panel(title, series, metric_scale(board.measure), _Y))
    return Chart(panels, len(pipelines), context_of(grid, ["samples", "reads"]), "all", 0.9)
