"""A job's figures. Which ones it has follows from its axes and its results so far."""

from typing import Literal

from seqplan_service.figures import comparisons, curves, densities, genes, planning
from seqplan_service.figures.chart import Plan
from seqplan_service.results.memory import remembered
from seqplan_service.results.source import JobResults
from seqplan_service.results.standing import standing_of

Format = Literal["png", "svg", "pdf"]
_KINDS = [curves, planning, comparisons, densities, genes]
_PAGE = b"#set page(width: auto, height: auto, margin: 4pt)\n#image(bytes(sys.inputs.svg))"


def plans(results: JobResults) -> dict[str, Plan]:
    if (standing := standing_of(results)) is None:
        return {}
    return {plan.name: plan for kind in _KINDS for plan in kind.plans(results, standing)}


@remembered
def _captions(results: JobResults) -> dict[str, str]:
    return {name: plan.caption for name, plan in plans(results).items()}


def available(results: JobResults) -> dict[str, str]:
    """Each figure's name and caption. There is none until a replicate has finished."""
    return dict(_captions(results))


@remembered
def svg(results: JobResults, name: str) -> str:
    from seqplan_service.figures.drawing import draw

    return draw(plans(results)[name].build())


def render(results: JobResults, name: str, format: Format) -> bytes:
    """Raise KeyError for a name that is not available. All formats come from one drawing."""
    if format == "svg":
        return svg(results, name).encode()
    from seqplan_service.typesetting import typeset

    return typeset(_PAGE, {"svg": svg(results, name)}, format)
