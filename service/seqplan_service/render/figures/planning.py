"""The figures behind a recommendation: the pilot's fit checks and the cost frontier."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from seqplan_service.advice.types import Advice, Design
from seqplan_service.findings.asked import advice_of
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.findings.real_samples import fit_of
from seqplan_service.render.advice_tables import CLINICAL_GUESS
from seqplan_service.render.designs import aim_text, prices_text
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
from seqplan_service.tables.fit_checks import binned_means, cumulative
from seqplan_service.tables.source import JobResults
from seqplan_service.words import label, short_number
from seqplan_workers.arrays import Floats
from seqplan_workers.models.base import Prepared

_SOURCES = {"pilot": Look(INK), "simulated": Look.numbered(1, dashed=True)}


def figures(results: JobResults, board: Leaderboard) -> Iterator[Figure]:
    if (advice := advice_of(results)) and len(advice.curve) > 1:
        caption = f"What more training samples bring. {_how_to_read(advice)}"
        yield Figure("design", caption, partial(_curve_chart, advice))
    if advice and advice.frontier:
        caption = f"What money buys. {frontier_note(advice)}"
        yield Figure("frontier", caption, partial(frontier_chart, advice))
    scenario = results.study.scenarios[board.grid.focus]
    if board.grid.is_from_pilot and "check_mean" in (fit := fit_of(results, scenario) or {}):
        caption = (
            "The fitted model against the pilot, at the pilot’s own size and depth. Where the two "
            "part, the forecast deserves less trust."
        )
        yield Figure("fit", caption, partial(_fit, fit))


def frontier_note(advice: Advice) -> str:
    return f"Each point is the best design at its cost. {_how_to_read(advice)}"


def _how_to_read(advice: Advice) -> str:
    if advice.request.clinical_targets:
        return CLINICAL_GUESS
    return "The band holds 80% of the studies that could result."


def _design_name(design: Design) -> str:
    depth = (
        f", {short_number(design.reads)} reads" if design.reads and design.sequenced_reads else ""
    )
    return f"{design.samples:,} samples{depth}"


def frontier_chart(advice: Advice) -> Chart:
    request = advice.request
    costs = np.array([each.cost for each in advice.frontier])
    log = bool(costs.min() > 0 and costs.max() > 10 * costs.min())
    units = ", ".join(filter(None, [request.currency, "log scale" * log]))
    x = Scale("cost of training" + (units and f" ({units})"), "short", log, bounds=(0, np.inf))
    rules = [Rule("x", request.budget, "budget")] if request.budget else []
    return Chart([_prospects(advice, advice.frontier, "cost", x, rules)], note=prices_text(advice))


def _curve_chart(advice: Advice) -> Chart:
    sizes, first = [each.samples for each in advice.curve], advice.curve[0]
    log = max(sizes) >= 10 * min(sizes)
    x = Scale("training samples" + " (log scale)" * log, "short", log, bounds=(0, np.inf))
    depth = f", at {short_number(first.reads)} assigned reads" if first.reads else ""
    panel = _prospects(advice, advice.curve, "samples", x, [])
    return Chart([panel], note=f"{first.pipeline_title}{depth}.", panel_height=1.55)


def _prospects(
    advice: Advice, designs: list[Design], along: str, x: Scale, rules: list[Rule]
) -> Panel:
    """What the target is judged by, with the target and the design marked."""
    request = advice.request

    def column(field: str, among: list[Design] = designs) -> Floats:
        return np.array([getattr(each, field) for each in among], dtype=float)

    if request.clinical_targets:
        judged, y = (
            "probability",
            Scale("chance of meeting both", "percent", bounds=(0, 1), include=1),
        )
        series = [Series(aim_text(advice), column(along), column(judged))]
        rules = [Rule("y", request.probability, "chance asked for"), *rules]
    else:
        judged, y = "assured", metric_scale(advice.measure)
        band, sure = (column("low"), column("high")), f"{request.probability:.0%} probability"
        series = [
            Series(
                "expected", column(along), column("expected"), Look(dashed=True), "curve", band=band
            ),
            Series(f"reached with {sure}", column(along), column(judged)),
        ]
        rules = (
            [Rule("y", request.target_error, "target"), *rules] if request.target_error else rules
        )
    if design := advice.design:
        name = label(f"recommended: {_design_name(design)}")
        place = column(along, [design]), column(judged, [design])
        series.append(Series(name, *place, Look.numbered(1), "dots"))
    return Panel("", series, x, y, rules)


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
        Series(name, *points, look, "curve")
        for (name, look), values in zip(_SOURCES.items(), both, strict=True)
        if (points := cumulative(values))
    ]


def _trend(means: Floats, both: Floats) -> list[Series]:
    """Average genes of like expression: tens of thousands of points would hide each other."""
    return [
        Series(name, *binned_means(x, y), look, "curve")
        for (name, look), x, y in zip(_SOURCES.items(), means, both, strict=True)
    ]
