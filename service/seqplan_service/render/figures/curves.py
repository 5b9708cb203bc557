"""A metric or the rank against samples, reads or another axis."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from seqplan_service.findings.asked import advice_of
from seqplan_service.findings.axes import Axis
from seqplan_service.findings.grid import Grid
from seqplan_service.findings.leaderboard import Leaderboard, scores_of
from seqplan_service.findings.reading import findings_of
from seqplan_service.render.figures import pipeline_styles as styles
from seqplan_service.render.figures.chart import (
    Chart,
    Figure,
    Look,
    Panel,
    Rule,
    Scale,
    Series,
    metric_scale,
)
from seqplan_service.render.levels import axis_title, phrase_of, tick_of
from seqplan_service.render.scenarios import context_of
from seqplan_service.tables.baseline import misleading_baseline
from seqplan_service.tables.means import Scores, rank_scores
from seqplan_service.tables.source import JobResults
from seqplan_service.words import capital, larger, short_number
from seqplan_workers.arrays import Array, Floats

_MOST_PANELS = 3
# For real samples, by the kind of study and the axis.
_NAMES = {
    ("evaluation", "samples"): "learning-curve",
    ("evaluation", "reads"): "depth-curve",
    ("forecast", "samples"): "forecast",
}
LATENT = "“Latent” is the true expression, before any sequencing."


def figures(results: JobResults, board: Leaderboard) -> Iterator[Figure]:
    grid, metric = board.grid, partial(scores_of, results, board.metric)
    title = board.measure.title

    def figure(
        name: str, what: str, scores: Callable[[], Scores], x: Axis, by: Axis | None, free: list
    ) -> Iterator[Figure]:
        if not (panels := panel_levels(grid, x, by, free)):
            return
        by = by if len(panels) > 1 else None
        caption = _caption(board, what, x, by)
        yield Figure(name, caption, lambda: _chart(results, board, scores(), x, by, panels, free))

    samples, reads = grid.axes.get("samples"), grid.axes.get("reads")
    conditions = [axis for axis in grid.conditions if axis.name != "genes"]
    first = conditions[0] if conditions else grid.axes.get("genes")
    for x, other in ((samples, reads), (reads, samples)):
        if x:
            # One set of conditions, such as a weak, a middling and a strong case, matters most.
            by = first if len(grid.conditions) == 1 or not other else other
            by = None if grid.is_from_pilot and by is other else by
            name = _NAMES.get((grid.kind, x.name), x.name) if grid.study.datasets else x.name
            yield from figure(name, f"mean {title}", metric, x, by, grid.averaged())

    # Conditions that no figure above shows, two to a figure.
    shown = first if samples and (len(grid.conditions) == 1 or not reads) else None
    rest = sorted((a for a in grid.conditions if a is not shown), key=lambda a: a.name != "genes")
    everything = list(grid.axes) if grid.averages else []
    for x, by in list(zip(rest[::2], [*rest[1::2], None], strict=False))[:3]:
        name = f"{x.name}-by-{by.name}" if by else x.name
        yield from figure(name.replace("_", "-"), f"mean {title}", metric, x, by, everything)
    if samples and grid.averages and len(board.order) > 1:
        for by in conditions[:2]:
            name, ranks = f"ranks-by-{by.name}".replace("_", "-"), partial(rank_scores, results)
            yield from figure(name, "mean rank", ranks, samples, by, everything)


def _caption(board: Leaderboard, what: str, x: Axis, by: Axis | None) -> str:
    subject = f"{capital(what)} against {axis_title(x)}{f', by {axis_title(by)}' if by else ''}."
    return f"{subject} {how_to_read(board, x)}".strip()


def how_to_read(board: Leaderboard, x: Axis) -> str:
    sentences = []
    if not board.grid.is_from_pilot:
        sentences.append("Whiskers are two standard errors of the simulation.")
    if x.name == "reads" and x.levels[-1].is_named:
        sentences.append(LATENT)
    if board.grid.study.datasets:
        leader = styles.title(board, board.leader)
        sentences.append(f"The band, for “{leader}”, {styles.range_meaning(board)}.")
    return " ".join(sentences)


def panel_levels(grid: Grid, x: Axis, by: Axis | None, free: Collection[str]) -> list[dict]:
    """The levels of each panel that has a curve to show: a grid need not be a full product."""

    def has_curve(levels: dict[str, int]) -> bool:
        points = [grid.where({**levels, x.name: level}, free) for level in range(len(x.levels))]
        return sum(len(scenarios) > 0 for scenarios in points) > 1

    full = [{by.name: at} for at in range(len(by.levels)) if has_curve({by.name: at})] if by else []
    if by and by.name == "reads":
        full = [levels for levels in full if not by.levels[levels["reads"]].is_named] or full
    if len(full) > _MOST_PANELS + 1:
        return [full[0], _middle(full[1:-1], full[0], full[-1], grid), full[-1]]
    return full if len(full) > 1 else [{}] * has_curve({})


def _middle(between: list[dict], first: dict, last: dict, grid: Grid) -> dict:
    """Depths span powers of ten, so their middle is geometric."""
    if "reads" not in first:
        return between[len(between) // 2]
    depth = np.log(
        [grid.axes["reads"].levels[at["reads"]].number or 1 for at in (first, last, *between)]
    )
    return between[int(np.abs(depth[2:] - depth[:2].mean()).argmin())]


def rank_scale(grid: Grid) -> Scale:
    return Scale("mean rank (highest is best)", bounds=(1, len(grid.study.pipelines)))


def x_scale(axis: Axis) -> tuple[Floats, Scale]:
    """Place an axis's levels. Latent expression goes past the deepest sequencing."""
    numbers = np.array([level.number for level in axis.levels], dtype=float)
    known = numbers[~np.isnan(numbers)]
    if len(set(known)) < 2 or (axis.name != "reads" and len(known) < len(numbers)):
        places = np.arange(len(numbers), dtype=float)
        ticks = {float(place): tick_of(level) for place, level in enumerate(axis.levels)}
        return places, Scale(axis_title(axis), ticks=ticks, bounds=(-1, len(places)))
    log = known.min() > 0 and known.max() / known.min() >= 10
    reach = known.max() / known.min() if log else np.ptp(known)
    steps = np.cumsum(np.isnan(numbers))
    beyond = known.max() * reach ** (0.36 * steps) if log else known.max() + 0.4 * reach * steps
    places = np.where(np.isnan(numbers), beyond, numbers)
    ticks = {float(place): tick_of(level) for place, level in zip(places, axis.levels, strict=True)}
    if axis.name == "reads":
        ticks = {p: short_number(p) if p in known else text for p, text in ticks.items()}
        if log and len(known) > 5:
            powers = 10.0 ** np.arange(np.ceil(np.log10(known.min())), np.log10(known.max()) + 0.01)
            ticks = {p: text for p, text in ticks.items() if p not in known}
            ticks |= {float(power): short_number(power) for power in powers}
    return places, Scale(axis_title(axis) + " (log scale)" * bool(log), log=log, ticks=ticks)


def _chart(
    results: JobResults,
    board: Leaderboard,
    scores: Scores,
    x: Axis,
    by: Axis | None,
    panel_levels: list[dict],
    free: Collection[str],
) -> Chart:
    panels = [
        replace(
            curve_panel(results, board, scores, styles.looks(board), x, levels, free),
            title=phrase_of(by.levels[levels[by.name]]) if by else "",
        )
        for levels in panel_levels
    ]
    context = context_of(board.grid, [x.name, *panel_levels[0]], free)
    return Chart(panels, _MOST_PANELS + 1, styles.note(board, context))


def curve_panel(
    results: JobResults,
    board: Leaderboard,
    scores: Scores,
    looks: dict[int, Look],
    x: Axis,
    levels: dict[str, int],
    free: Collection[str],
) -> Panel:
    grid, is_metric = board.grid, not scores.is_rank
    places, scale = x_scale(x)
    y = metric_scale(board.measure) if is_metric else rank_scale(grid)
    points = [grid.where({**levels, x.name: at}, free) for at in range(len(x.levels))]
    estimates = np.stack([scores.over(scenarios) for scenarios in points], axis=1)
    series = [
        part
        for pipeline, look in looks.items()
        for part in _series(board, pipeline, look, x, places, estimates[..., pipeline], y.bounds)
    ]
    rules = _rules(results, board, x) + _advised(results, board, x)
    return Panel("", series, scale, y, rules if is_metric else [])


def _series(
    board: Leaderboard,
    pipeline: int,
    look: Look,
    x: Axis,
    places: Floats,
    estimates: Floats,
    bounds: tuple[float, float],
) -> Iterator[Series]:
    (mean, se, low, high), name = estimates, styles.title(board, pipeline)
    for part in joined_parts(x, mean):
        whiskers = tuple(np.clip([mean - 2 * se, mean + 2 * se], *bounds)[:, part])
        band = (low[part], high[part]) if pipeline == board.leader else None
        # A forecast's range dwarfs the simulation's error, whose whiskers would only be clutter.
        shown = None if board.grid.is_from_pilot else whiskers
        yield Series(name, places[part], mean[part], look, "line", shown, band)


def joined_parts(x: Axis, values: Floats) -> list[Array]:
    """Mask the points that one line may join. Latent expression is no depth, so it stands apart."""
    apart = np.array([x.name == "reads" and level.number is None for level in x.levels])
    return [part for part in (~apart & ~np.isnan(values), apart & ~np.isnan(values)) if part.any()]


def _rules(results: JobResults, board: Leaderboard, x: Axis) -> list[Rule]:
    if board.grid.is_from_pilot and (pilot := findings_of(results).samples):
        places = {"samples": sum(pilot.classes.values()), "reads": pilot.mean_reads}
        if x.name in places:
            return [Rule("x", places[x.name], "the pilot")]
    return baseline_rules(board, "y")


def _advised(results: JobResults, board: Leaderboard, x: Axis) -> list[Rule]:
    """Mark the design and, where it is in this metric, the target."""
    if not (advice := advice_of(results)):
        return []
    design, request = advice.design, advice.request
    place = design and {"samples": design.samples, "reads": design.reads}.get(x.name)
    target = request.target_error if request.metric == board.metric else None
    rules = [Rule("x", place, "the design")] if place else []
    return [*rules, Rule("y", target, "target")] if target else rules


def baseline_rules(board: Leaderboard, on: Literal["x", "y"]) -> list[Rule]:
    shape = board.grid.study.scenarios[board.grid.focus].shape
    metric = board.measure
    if (baseline := misleading_baseline(board.metric, shape)) is not None:
        return [Rule(on, baseline, f"always naming the {larger(board.classes)} class")]
    if board.grid.study.datasets and metric.chance and metric.rests_on in ("all", "worst"):
        return [Rule(on, metric.chance, "guessing")]
    return []
