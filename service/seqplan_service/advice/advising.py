"""From a finished job and a request to the advice."""

from seqplan_service.advice import cautions, wording
from seqplan_service.advice.choosing import choose, confirm_choice, frontier
from seqplan_service.advice.menu import Confirm, Menu
from seqplan_service.advice.types import Advice, AdviceRequest, CaseAdvice, Design, Verdict
from seqplan_service.tables.source import JobResults


def advise(results: JobResults, request: AdviceRequest, confirm: Confirm) -> Advice:
    """Recommend a design that holds in every case, or say why there is none.

    `confirm(scenario, pipelines, replicates)` runs fresh replicates. Nothing else is simulated.
    """
    cautions.refuse_resampling(results)
    grid = Menu(results, request)
    verdict: Verdict
    designs: list[Design] = []
    design, cases = None, []
    if objection := cautions.first_objection(results):
        verdict, reason = objection
    else:
        design, designs = confirm_choice(grid, grid.designs(list(grid.cases)), confirm)
        if len(grid.cases) > 1:
            cases = [CaseAdvice(case=c, design=choose(grid, grid.designs([c]))) for c in grid.cases]
        if design:
            verdict, reason = "recommended", wording.recommendation(grid, design, designs)
        else:
            verdict, reason = wording.refusal(grid, designs)
    return Advice(
        verdict=verdict,
        reason=reason + wording.by_case(grid, cases),
        design=design,
        frontier=frontier(grid, designs),
        cases=cases,
        notes=cautions.notes(results, grid, design),
        request=request,
        covers_depth=grid.covers_depth,
    )
