"""Tables with a row for each scenario or depth."""

import itertools
import math

import numpy as np

from seqplan_service.findings.axes import ANY, Axis
from seqplan_service.findings.leaderboard import Leaderboard, scores_of
from seqplan_service.render.figures.genes import selecting_pipeline, selection_name
from seqplan_service.render.levels import noun_of, phrase_of, tick_of
from seqplan_service.render.report import blocks
from seqplan_service.render.report.blocks import Block
from seqplan_service.render.scenarios import context_of
from seqplan_service.tables.differences import best_first
from seqplan_service.tables.parts import knows_markers
from seqplan_service.tables.recovery import recovery_tallies
from seqplan_service.tables.source import JobResults
from seqplan_service.words import (
    MISSING,
    capital,
    listed,
    short_number,
    with_errors,
)

_MOST_ROWS = 200
_SHORT_TABLE = 20  # rows; report.typ never splits one
_MOST_PIPELINES = 6
_MOST_RECOVERY_TABLES = 4


def recovery(results: JobResults, board: Leaderboard) -> list[Block]:
    """Ghaffari's layout: depths down, sample sizes across, and a table for each condition.

    It needs a fixed number of markers, all of which a selection can find.
    """
    grid, pipeline = board.grid, selecting_pipeline(results, board)
    markers = {s.fields.get("global_markers") for s in results.study.scenarios}
    if pipeline is None or len(markers) > 1 or None in markers:
        return []
    tallies = recovery_tallies(results)
    most = len(tallies[grid.focus, pipeline]) - 1
    lowest = max(most - 2, 1)
    bins = [f"<{lowest}", *map(str, range(lowest, most + 1))]
    sizes = _levels(grid.axes.get("samples"), 3)
    found = []
    for condition in _conditions(board):
        rows = []
        for depth, name in _levels(grid.axes.get("reads"), 30):
            row = [name or "Share"]
            for size, _ in sizes:
                scenarios = grid.where({**condition, **depth, **size}).tolist()
                tally = tallies.get((scenarios[0], pipeline)) if scenarios else None
                row += _binned(tally, lowest, most)
            rows += [row] * (set(row[1:]) != {MISSING})
        named = [phrase_of(grid.axes[axis].levels[level]) for axis, level in condition.items()]
        caption = (
            f"Percentage of replicates by the number of true markers among "
            f"{selection_name(results, pipeline)}{f', at {listed(named)}' if named else ''}. "
            f"{context_of(grid, ['samples', 'reads', *condition])}"
        )
        header = ["Reads" if "reads" in grid.axes else "", *bins * len(sizes)]
        groups = [(f"{name} samples" if name else "Markers found", len(bins)) for _, name in sizes]
        found += [blocks.table(caption, header, rows, groups=groups)] * bool(rows)
    return [blocks.heading("Recovery of the true markers"), *found] if found and most else []


def _levels(axis: Axis | None, most: int) -> list[tuple[dict[str, int], str]]:
    if axis is None:
        return [({}, "")]
    places = sorted(
        axis.spread(most),
        key=lambda p: (axis.levels[p].number is not None, not axis.levels[p].is_named),
    )
    return [({axis.name: place}, capital(tick_of(axis.levels[place]))) for place in places]


def _conditions(board: Leaderboard) -> list[dict[str, int]]:
    axes = board.grid.conditions
    if np.prod([len(axis.levels) for axis in axes]) > _MOST_RECOVERY_TABLES:
        return [{}]
    every = itertools.product(*(range(len(axis.levels)) for axis in axes))
    return [{axis.name: level for axis, level in zip(axes, at, strict=True)} for at in every]


def _binned(tally: np.ndarray | None, lowest: int, most: int) -> list[str]:
    if tally is None:
        return [MISSING] * (most - lowest + 2)
    return [f"{100 * count / tally.sum():.1f}" for count in (tally[:lowest].sum(), *tally[lowest:])]


def appendix(results: JobResults, board: Leaderboard) -> list[Block]:
    grid, metric, study = board.grid, board.metric, results.study
    scenarios = np.flatnonzero(grid.included)
    if len(scenarios) == 1:
        return []
    axes, (all_means, errors, _, _) = list(grid.axes.values()), scores_of(results, metric).cells
    scenarios = scenarios[np.lexsort([axis.level_of[scenarios] for axis in reversed(axes)])]
    pipelines = sorted(board.order[: _MOST_PIPELINES - max(0, len(axes) - 4)])
    usable = [p for p in pipelines if not knows_markers(study.pipelines[p])] or pipelines
    shown = np.ix_(scenarios[:_MOST_ROWS], np.array(pipelines))
    cells = with_errors(all_means[shown], errors[shown], metric)
    rows, strong = [], []
    for row, scenario in enumerate(scenarios[:_MOST_ROWS]):
        means = all_means[scenario]
        rows.append([*(_tick(results, axis, scenario) for axis in axes), *cells[row]])
        best = means[usable[best_first(means[usable], metric)[0]]]
        tied = [p for p in usable if math.isclose(means[p], best)]
        strong += [(row, len(axes) + pipelines.index(p)) for p in tied]
    caption = f"Mean {board.measure.title} ± one standard error of the simulation."
    if len(usable) > 1:
        caption += (
            f" The best{'' if usable == pipelines else ' without the true markers'} is in bold."
        )
    if len(scenarios) > _MOST_ROWS or len(pipelines) < len(board.order):
        caption += (
            f" It shows {len(rows)} of {len(scenarios):,} scenarios and {len(pipelines)} of "
            f"{len(board.order)} pipelines; the summary table has all."
        )
    header = [capital(noun_of(axis.levels[0])) for axis in axes]
    header += [study.pipelines[pipeline].title for pipeline in pipelines]
    table = blocks.table(caption, header, rows, len(axes), strong=strong * (len(usable) > 1))
    return [blocks.heading("Appendix: every scenario", new_page=len(rows) > _SHORT_TABLE), table]


def _tick(results: JobResults, axis: Axis, scenario: int) -> str:
    if (level := axis.level_of[scenario]) == ANY:
        return MISSING
    tick, shape = tick_of(axis.levels[level]), results.study.scenarios[scenario].shape
    if axis.name == "reads" and results.study.datasets and short_number(shape.reads or 0) != tick:
        return f"{tick} (mean {short_number(shape.reads or 0)})"
    return tick
