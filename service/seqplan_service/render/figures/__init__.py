"""A job's figures. Which ones it has follows from its axes and its results so far."""

from dataclasses import replace
from typing import Literal

from seqplan_service.findings.leaderboard import leaderboard_of
from seqplan_service.findings.reading import findings_of
from seqplan_service.render.figures import (
    comparisons,
    confusion,
    curves,
    densities,
    genes,
    panels,
    planning,
    predictions,
)
from seqplan_service.render.figures.chart import Figure
from seqplan_service.tables.memoize import memoized
from seqplan_service.tables.source import JobResults

REFUSED = "This pilot gives no grounds for a forecast: do not plan a study on these figures."
Format = Literal["png", "svg", "pdf"]
_KINDS = [curves, planning, confusion, panels, comparisons, predictions, densities, genes]
_PAGE = b"#set page(width: auto, height: auto, margin: 4pt)\n#image(bytes(sys.inputs.svg))"


def figures(results: JobResults) -> dict[str, Figure]:
    if (board := leaderboard_of(results)) is None:
        return {}
    return {figure.name: figure for kind in _KINDS for figure in kind.figures(results, board)}


@memoized
def _captions(results: JobResults) -> dict[str, str]:
    return {name: figure.caption for name, figure in figures(results).items()}


def available(results: JobResults) -> dict[str, str]:
    """Each figure's name and caption. There is none until a replicate has finished."""
    return dict(_captions(results))


@memoized
def svg(results: JobResults, name: str) -> str:
    from seqplan_service.render.figures.drawing import draw

    chart = figures(results)[name].build()
    if findings_of(results).objection:  # the figure travels without the report's warning
        chart = replace(chart, note=f"{REFUSED} {chart.note}".strip())
    return draw(chart)


def render(results: JobResults, name: str, format: Format) -> bytes:
    """Raise KeyError for a name that is not available. All formats come from one drawing."""
    if format == "svg":
        return svg(results, name).encode()
    from seqplan_service.render.typesetting import typeset

    return typeset(_PAGE, {"svg": svg(results, name)}, format)
