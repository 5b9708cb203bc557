"""Pipelines side by side, one on each row: scores, paired differences and ranks."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from seqplan_service.findings.leaderboard import Leaderboard, overall_ranks
from seqplan_service.render.figures import pipeline_styles as styles
from seqplan_service.render.figures.chart import (
    GREY,
    Chart,
    Figure,
    Look,
    Panel,
    Rule,
    Scale,
    Series,
    metric_scale,
)
from seqplan_service.render.figures.curves import baseline_rules, rank_scale
from seqplan_service.render.scenarios import context_of
from seqplan_service.tables.means import Means
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise
from seqplan_service.words import counted, is_share
from seqplan_workers.arrays import Floats

_MOST_ROWS = 16
_ROW_HEIGHT = 0.21


def figures(results: JobResults, board: Leaderboard) -> Iterator[Figure]:
    title, whiskers = board.measure.title, "with two standard errors either side"
    if results.study.datasets:
        band = f" The bar {styles.range_meaning(board)}."
    else:
        band = "" if board.grid.averages else " The bar holds nine in ten replicates."
    caption = f"Mean {title} of each pipeline, {whiskers}.{band}"
    yield Figure("pipelines", caption, partial(_scores, results, board))
    if len(board.order) > 1:
        caption = (
            f"Difference in {title} from “{styles.title(board, board.leader)}” on the same "
            "replicates, with its 95% interval. A whisker that crosses zero is too close to call."
        )
        yield Figure("differences", caption, partial(_differences, board))
        caption = f"Mean rank of each pipeline, {whiskers}. The highest is best."
        yield Figure("ranks", caption, partial(_ranks, results, board))


def _scores(results: JobResults, board: Leaderboard) -> Chart:
    grid, metric, estimate = board.grid, board.metric, board.means
    band = np.stack([estimate.low, estimate.high])
    if not grid.study.datasets and not grid.averages:
        summary = summarise(results, metric)
        band = np.stack([summary.q05[grid.focus], summary.q95[grid.focus]])
    x = metric_scale(board.measure)
    rules, context = baseline_rules(board, "x"), context_of(grid, free=grid.averaged())
    return _rows(board, board.order, estimate.mean, _whiskers(estimate), x, context, rules, band)


def _differences(board: Leaderboard) -> Chart:
    grid, name = board.grid, f"difference in {board.measure.title}"
    x = Scale(f"{name} (percentage points)", "points") if is_share(board.metric) else Scale(name)
    mean, _, *ends = board.differences
    context = context_of(grid, free=grid.averaged())
    return _rows(board, board.order[1:], mean, np.stack(ends), x, context, [Rule("x", 0)])


def _ranks(results: JobResults, board: Leaderboard) -> Chart:
    scenarios, ranks = overall_ranks(results)
    order = sorted(board.order, key=lambda pipeline: -np.nan_to_num(ranks.mean[pipeline]))
    metrics = counted(len(results.study.metrics), "metric")
    context = f"Averaged over {counted(scenarios, 'scenario')} and {metrics}."
    x = rank_scale(board.grid)
    return _rows(board, order, ranks.mean, _whiskers(ranks), x, context, [])


def _whiskers(means: Means) -> Floats:
    return np.stack([means.mean - 2 * means.se, means.mean + 2 * means.se])


def _rows(
    board: Leaderboard,
    order: list[int],
    mean: Floats,
    whiskers: Floats,
    x: Scale,
    context: str,
    rules: list[Rule],
    band: Floats | None = None,
) -> Chart:
    order, looks = order[:_MOST_ROWS], styles.looks(board)
    whiskers = np.clip(whiskers, *x.bounds)
    series = [
        Series(
            "",
            mean[[pipeline]],
            np.array([float(row)]),
            looks.get(pipeline, Look(GREY)),
            "dots",
            tuple(whiskers[:, [pipeline]]),
            None if band is None else tuple(band[:, [pipeline]]),
        )
        for row, pipeline in enumerate(order)
    ]
    y = Scale(ticks={row: styles.title(board, pipeline) for row, pipeline in enumerate(order)})
    return Chart(
        [Panel("", series, x, y, rules)],
        note=styles.note(board, context, _MOST_ROWS),
        panel_height=_ROW_HEIGHT * (len(order) + 0.5),
    )
