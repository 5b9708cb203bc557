"""Pipelines side by side, one on each row: scores, paired differences and ranks."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from seqplan_service.figures import cast
from seqplan_service.figures.chart import (
    GREY,
    Chart,
    Look,
    Panel,
    Plan,
    Rule,
    Scale,
    Series,
    metric_scale,
)
from seqplan_service.figures.curves import baseline_rules, rank_scale
from seqplan_service.results.source import JobResults
from seqplan_service.results.standing import Standing, overall_ranks
from seqplan_service.results.summary import summarise
from seqplan_service.results.wording import counted, is_share, metric_title
from seqplan_workers.arrays import Floats

_MOST_ROWS = 16
_ROW_HEIGHT = 0.21


def plans(results: JobResults, standing: Standing) -> Iterator[Plan]:
    title, whiskers = metric_title(standing.metric), "with two standard errors either side"
    if results.study.datasets:
        band = f" The bar {cast.range_meaning(standing)}."
    else:
        band = "" if standing.grid.averages else " The bar holds nine in ten replicates."
    caption = f"Mean {title} of each pipeline, {whiskers}.{band}"
    yield Plan("pipelines", caption, partial(_scores, results, standing))
    if len(standing.order) > 1:
        caption = (
            f"Difference in {title} from “{cast.title(standing, standing.leader)}” on the same "
            f"replicates, {whiskers}. A whisker that crosses zero is too close to call."
        )
        yield Plan("differences", caption, partial(_differences, standing))
        caption = f"Mean rank of each pipeline, {whiskers}. The highest is best."
        yield Plan("ranks", caption, partial(_ranks, results, standing))


def _scores(results: JobResults, standing: Standing) -> Chart:
    grid, metric, estimate = standing.grid, standing.metric, standing.estimate
    band = np.stack([estimate.low, estimate.high])
    if not grid.study.datasets and not grid.averages:
        summary = summarise(results, metric)
        band = np.stack([summary.q05[grid.focus], summary.q95[grid.focus]])
    x = metric_scale(metric)
    rules, context = baseline_rules(standing, "x"), grid.context(free=grid.averaged())
    return _rows(standing, standing.order, estimate.mean, estimate.se, x, context, rules, band)


def _differences(standing: Standing) -> Chart:
    grid, name = standing.grid, f"difference in {metric_title(standing.metric)}"
    x = Scale(f"{name} (percentage points)", "points") if is_share(standing.metric) else Scale(name)
    values = standing.difference, standing.difference_se
    context = grid.context(free=grid.averaged())
    return _rows(standing, standing.order[1:], *values, x, context, [Rule("x", 0)])


def _ranks(results: JobResults, standing: Standing) -> Chart:
    scenarios, ranks = overall_ranks(results)
    order = sorted(standing.order, key=lambda pipeline: -np.nan_to_num(ranks.mean[pipeline]))
    metrics = counted(len(results.study.metrics), "metric")
    context = f"Averaged over {counted(scenarios, 'scenario')} and {metrics}."
    x = rank_scale(standing.grid)
    return _rows(standing, order, ranks.mean, ranks.se, x, context, [])


def _rows(
    standing: Standing,
    order: list[int],
    mean: Floats,
    se: Floats,
    x: Scale,
    context: str,
    rules: list[Rule],
    band: Floats | None = None,
) -> Chart:
    order, looks = order[:_MOST_ROWS], cast.looks(standing)
    whiskers = np.clip([mean - 2 * se, mean + 2 * se], *x.bounds)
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
    y = Scale(ticks={row: cast.title(standing, pipeline) for row, pipeline in enumerate(order)})
    return Chart(
        [Panel("", series, x, y, rules)],
        note=cast.note(standing, context, _MOST_ROWS),
        panel_height=_ROW_HEIGHT * (len(order) + 0.5),
    )
