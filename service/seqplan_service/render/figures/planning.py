"""The figures behind a recommendation: the pilot's fit checks and the cost frontier."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from seqplan_service.advice.types import Advice, Design
from seqplan_service.findings.grid import advice_of
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.findings.real_samples import fit_of
from seqplan_service.render.designs import prices_text
from seqplan_service.render.figures.chart import (
    INK,
    Chart,
    Figure,
    Look,
    Panel,
    Rule,
    Scale,
    Series,
    metric_scale,
)
from seqplan_service.tables.source import JobResults
from seqplan_service.words import label, short_number
from seqplan_workers.arrays import Floats
from seqplan_workers.models.base import Prepared

FRONTIER = (
    "Each point is the best design at its cost. The band holds 80% of the studies that could "
    "result."
)
_SOURCES = {"pilot": Look(INK), "simulated": Look.numbered(1, dashed=True)}
_SHARES = np.linspace(0.005, 0.995, 100)


def figures(results: JobResults, board: Leaderboard) -> Iterator[Figure]:
    if (advice := advice_of(results)) and advice.frontier:
        caption = f"What money buys. {FRONTIER}"
        yield Figure("frontier", caption, partial(frontier_chart, advice))
    scenario = results.study.scenarios[board.grid.focus]
    if board.grid.is_from_pilot and "check_mean" in (fit := fit_of(results, scenario) or {}):
        caption = (
            "The fitted model against the pilot, at the pilot’s own size and depth. Where the two "
            "part, the forecast deserves less trust."
        )
        yield Figure("fit", caption, partial(_fit, fit))


def _design_name(design: Design) -> str:
    depth = (
        f", {short_number(design.reads)} reads" if design.reads and design.sequenced_reads else ""
    )
    return f"{design.samples:,} samples{depth}"


def frontier_chart(advice: Advice) -> Chart:
    request, design = advice.request, advice.design
    cost, assured, expected, low, high = (
        np.array([getattr(point, key) for point in advice.frontier], dtype=float)
        for key in ("cost", "assured", "expected", "low", "high")
    )
    series = [
        Series("expected", cost, expected, Look(dashed=True), "curve", band=(low, high)),
        Series(f"reached with {request.probability:.0%} probability", cost, assured),
    ]
    if design:
        price, value = np.array([[design.cost], [design.assured]])
        name = label(f"recommended: {_design_name(design)}")
        series.append(Series(name, price, value, Look.numbered(1), "dots"))
    rules = [Rule("y", request.target_error, "target")] if request.target_error else []
    rules += [Rule("x", request.budget, "budget")] if request.budget else []
    if len(rules) == 2:
        rules = [rule._replace(label="target and budget") for rule in rules]
    log = bool(cost.min() > 0 and cost.max() > 10 * cost.min())
    x = Scale("cost" + " (log scale)" * log, "short", log, bounds=(0, np.inf))
    y = metric_scale(advice.measure)
    note = prices_text(advice)
    return Chart([Panel("", series, x, y, rules)], note=note)


def _fit(fit: Prepared) -> Chart:
    means, errors = fit["check_mean"], fit["check_error"]
    expression = Scale("mean log2 CPM")
    share = partial(Scale, unit="percent", bounds=(0, 1))
    rows = [
        Series("", error[:1], np.array([float(row)]), look, "dots", band=(error[1:2], error[2:]))
        for row, (look, error) in enumerate(zip(_SOURCES.values(), errors, strict=True))
    ]
    panels = [
        Panel("expression", _cumulative(means), expression, share("genes below")),
        Panel("variance", _trend(means, fit["check_variance"]), expression, Scale("variance")),
        Panel("zeros", _trend(means, fit["check_zeros"]), expression, share("zero counts")),
        Panel(
            "library sizes",
            _cumulative(fit["check_library_sizes"]),
            Scale("reads", "short"),
            share("samples below"),
        ),
        Panel(
            "correlation",
            _cumulative(fit["check_correlation"]),
            Scale("within a class", bounds=(-1, 1)),
            share("gene pairs below"),
        ),
        Panel("error", rows, share("balanced error"), Scale(ticks={0: "Pilot", 1: "Model"})),
    ]
    return Chart(panels, 3, shared="none", panel_height=1.15)


def _cumulative(both: Floats) -> list[Series]:
    return [
        Series(name, np.quantile(known, _SHARES), _SHARES, look, "curve")
        for (name, look), values in zip(_SOURCES.items(), both, strict=True)
        if len(known := values[np.isfinite(values)])
    ]


def _trend(means: Floats, both: Floats) -> list[Series]:
    """Average genes of like expression: tens of thousands of points would hide each other."""
    series = []
    for (name, look), x, y in zip(_SOURCES.items(), means, both, strict=True):
        groups = np.array_split(np.argsort(x), max(1, min(15, len(x) // 10)))
        points = np.array([(x[group].mean(), y[group].mean()) for group in groups])
        series.append(Series(name, points[:, 0], points[:, 1], look, "curve"))
    return series
