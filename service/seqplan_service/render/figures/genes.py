"""What selection finds: true markers in a simulation, favourite genes in a dataset."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from seqplan_service.findings.axes import Axis
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.render.figures import pipeline_styles as styles
from seqplan_service.render.figures.chart import Chart, Figure, Look, Panel, Scale, Series
from seqplan_service.render.figures.curves import joined_parts, panel_levels, x_scale
from seqplan_service.render.levels import phrase_of
from seqplan_service.render.scenarios import context_of
from seqplan_service.tables.genes import chosen_genes
from seqplan_service.tables.parts import knows_markers
from seqplan_service.tables.recovery import mean_recovered, recovery_tallies
from seqplan_service.tables.source import JobResults
from seqplan_service.words import label

_MOST_GENES = 20


def selecting_pipeline(results: JobResults, board: Leaderboard) -> int | None:
    """The best pipeline that has to find the true markers itself."""
    tallies, pipelines = recovery_tallies(results), results.study.pipelines
    searching = [
        p
        for p in board.order
        if pipelines[p].fields.get("features") and not knows_markers(pipelines[p])
    ]
    return next((p for p in searching if (board.grid.focus, p) in tallies), None)


def selection_name(results: JobResults, pipeline: int) -> str:
    fields = results.study.pipelines[pipeline].fields
    return f"the {fields.get('features')} genes chosen by {fields.get('selection')}"


def figures(results: JobResults, board: Leaderboard) -> Iterator[Figure]:
    if (pipeline := selecting_pipeline(results, board)) is not None:
        caption = f"True markers among {selection_name(results, pipeline)}."
        yield Figure("recovery", caption, partial(_recovery, results, board, pipeline))
    if board.grid.kind == "evaluation" and results.study.tracked_features:
        chosen = results.chosen()[:, board.grid.focus].copy()
        choosing = [p for p in board.order if (chosen[:, p] >= 0).any()]
        if choosing:
            caption = (
                f"The genes that “{styles.title(board, choosing[0])}” chooses most often. A gene "
                "chosen in few splits is a lead to follow up, not a marker."
            )
            yield Figure("genes", caption, partial(_genes, results, board, chosen[:, choosing[0]]))


def _recovery(results: JobResults, board: Leaderboard, pipeline: int) -> Chart:
    grid, tallies = board.grid, recovery_tallies(results)
    axes = [grid.axes[name] for name in ("reads", "samples") if name in grid.axes]
    x, by = [*axes, *grid.conditions, None, None][:2]
    if x is None or not (lines := panel_levels(grid, x, by, [])):
        tally = tallies[grid.focus, pipeline]
        found = np.arange(len(tally), dtype=float)
        scales = (
            Scale("true markers found", ticks={number: f"{number:g}" for number in found}),
            Scale("share of replicates", "percent", bounds=(0, 1), include=0),
        )
        series = [Series("", found, tally / tally.sum())]
        return Chart([Panel("", series, *scales)], note=context_of(grid), panel_height=1.6)
    series = [
        part
        for number, levels in enumerate(lines)
        for part in _mean_found(results, board, pipeline, x, levels, Look.numbered(number))
    ]
    y = Scale("true markers found, on average", bounds=(0, np.inf))
    note = context_of(grid, [x.name, *lines[0]])
    return Chart([Panel("", series, x_scale(x)[1], y)], note=note, panel_height=1.8)


def _mean_found(
    results: JobResults, board: Leaderboard, pipeline: int, x: Axis, levels: dict, look: Look
) -> Iterator[Series]:
    grid, means = board.grid, np.full(len(x.levels), np.nan)
    for level in range(len(x.levels)):
        for scenario in grid.where({**levels, x.name: level})[:1].tolist():
            means[level] = mean_recovered(results, scenario, pipeline)
    name = ", ".join(phrase_of(grid.axes[axis].levels[level]) for axis, level in levels.items())
    for part in joined_parts(x, means):
        yield Series(name, x_scale(x)[0][part], means[part], look)


def _genes(results: JobResults, board: Leaderboard, chosen: np.ndarray) -> Chart:
    dataset = results.study.scenarios[board.grid.focus].settings["dataset"]
    genes = chosen_genes(chosen, results.gene_names(dataset))
    top = genes[:_MOST_GENES]
    shares, rows = np.array([share for *_, share in top]), np.arange(len(top), dtype=float)
    x = Scale("share of splits in which the gene is chosen", "percent", bounds=(0, 1), include=0)
    y = Scale(ticks={row: label(name, 40) for row, (name, *_) in enumerate(top)})
    note = f"{context_of(board.grid)} {len(genes):,} genes were chosen at least once.".strip()
    panel = Panel("", [Series("", shares, rows, kind="bars")], x, y)
    return Chart([panel], note=note, panel_height=0.15 * (len(top) + 0.5))
