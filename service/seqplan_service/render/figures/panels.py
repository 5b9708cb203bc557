"""The leading metric against the number of genes."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from seqplan_service.findings.leaderboard import Leaderboard, scores_of
from seqplan_service.render.figures.chart import (
    Chart,
    Figure,
    Look,
    Panel,
    Scale,
    Series,
    metric_scale,
)
from seqplan_service.render.levels import phrase_of
from seqplan_service.render.scenarios import context_of
from seqplan_service.tables.parts import genes_used, knows_markers, panel_size
from seqplan_service.tables.source import JobResults

_MOST_SIZES = 4


def figures(results: JobResults, board: Leaderboard) -> Iterator[Figure]:
    study, focus = results.study, results.study.scenarios[board.grid.focus]
    usable = [place for place in board.order if not knows_markers(study.pipelines[place])]
    best = {genes_used(study.pipelines[place], focus): place for place in reversed(usable)}
    if len(best) > 1:
        caption = (
            f"Mean {board.measure.title} against the number of genes that the classifier "
            "uses, with the best pipeline for each number."
        )
        yield Figure("panels", caption, partial(_chart, results, board, dict(sorted(best.items()))))


def _chart(results: JobResults, board: Leaderboard, best: dict[int, int]) -> Chart:
    grid, scores = board.grid, scores_of(results, board.metric)
    sizes, genes = grid.axes.get("samples"), np.array(list(best), dtype=float)
    lines: dict[str, dict[str, int]] = {"": {}}
    if sizes:
        lines = {phrase_of(sizes.levels[at]): {"samples": at} for at in sizes.spread(_MOST_SIZES)}
    series = []
    for number, (name, levels) in enumerate(lines.items()):
        means = scores.over(grid.where(levels, grid.averaged())).mean[list(best.values())]
        if (known := ~np.isnan(means)).any():
            series.append(Series(name, genes[known], means[known], Look.numbered(number)))
    ticks = {
        float(size): f"{size:,}" if panel_size(grid.study.pipelines[pipeline]) else "all"
        for size, pipeline in best.items()
    }
    x = Scale("genes used (log scale)", log=True, ticks=ticks)
    panel = Panel("", series, x, metric_scale(board.measure))
    return Chart([panel], note=context_of(grid, ["samples"], grid.averaged()), panel_height=1.7)
