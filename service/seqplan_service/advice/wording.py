"""The advice in plain sentences."""

from math import sqrt

from seqplan_service.advice.choosing import (
    NEARLY_THE_BEST,
    affordable,
    beats_guessing,
    frontier,
    meeting_target,
)
from seqplan_service.advice.menu import Menu
from seqplan_service.advice.types import CaseAdvice, Design, Verdict
from seqplan_service.render.wording import gap_with_unit, score, short_number
from seqplan_workers.metrics import METRICS

_MOST_CASES_TOLD = 4


def money(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"


def recommendation(grid: Menu, design: Design, designs: list[Design]) -> str:
    request, title = grid.request, METRICS[grid.measure.name].title
    if request.target_error is not None:
        skipped = any(other.cost < design.cost for other in meeting_target(grid, designs))
        claim = "was confirmed to meet" if skipped else "meets"
        opening = f"The cheapest design that {claim} the target ({_target(grid)}) is"
        chance = f"Its chance of meeting the target is {_chance(design)}"
    else:
        opening = (
            f"The best simulated design within the budget of {money(request.budget)} is"
            if request.budget
            else f"With no target or budget given, the cheapest design within "
            f"{gap_with_unit(NEARLY_THE_BEST, grid.measure.name)} of the best on the grid is"
        )
        chance = f"It reaches {_assured(grid, design)}"
    expected, low, high = (
        score(value, grid.measure.name) for value in (design.expected, design.low, design.high)
    )
    cases = " These figures are for the least favourable case." if len(grid.cases) > 1 else ""
    return (
        f"{opening} {_priced(design)}, analysed with {design.pipeline_title}. Its expected {title} "
        f"is {expected} (80% range {low} to {high}). {chance}, going by {design.replicates} "
        f"fresh replicates.{_close_call(grid, design, designs)}{cases}"
    )


def _close_call(grid: Menu, design: Design, designs: list[Design]) -> str:
    """The first design to clear a limit often does so by luck, so say when it may have."""
    if design.probability is None or _is_clear(grid, design):
        return ""
    safer = [d for d in affordable(grid, designs) if d.cost > design.cost and _is_clear(grid, d)]
    remedy = f" For a margin, take {_priced(safer[0])}." if safer else ""
    return (
        " That is a close call: with a standard error of "
        f"{100 * _probability_se(grid, design):.1f} points, the true chance may be under "
        f"{grid.request.probability:.0%}.{remedy}"
    )


def _is_clear(grid: Menu, design: Design) -> bool:
    margin = (design.probability or 0) - grid.request.probability
    return margin >= 2 * _probability_se(grid, design)


def _probability_se(grid: Menu, design: Design) -> float:
    """That of a design which is just at the limit."""
    return sqrt(grid.request.probability * (1 - grid.request.probability) / design.replicates)


def by_case(grid: Menu, cases: list[CaseAdvice]) -> str:
    """What each case would take, or could reach, if it were known to hold."""
    if not cases:
        return ""
    told = [_for_case(grid, each) for each in cases[:_MOST_CASES_TOLD]]
    if more := len(cases) - len(told):
        told.append(f"The report has {more} more.")
    return " ".join([" Each case alone has an answer too, not yet confirmed.", *told])


def _for_case(grid: Menu, advice: CaseAdvice) -> str:
    if design := advice.design:
        return (
            f"For {advice.case}: {_priced(design)}, analysed with {design.pipeline_title}, "
            f"reaches {_level(grid, design.assured)}."
        )
    within = affordable(grid, grid.designs([advice.case]))
    best = f"; the best reaches {_level(grid, within[-1].assured)}" if within else ""
    return f"For {advice.case}: no design will do{best}."


def refusal(grid: Menu, designs: list[Design]) -> tuple[Verdict, str]:
    """Say why none of these designs is recommended, and what comes nearest."""
    request, everything, within = grid.request, frontier(grid, designs), affordable(grid, designs)
    if not everything:
        return "unreachable", "No design was simulated, and could be fitted, in every case."
    meeting = meeting_target(grid, everything)
    budget = money(request.budget or 0)
    if not within:
        return "over_budget", (
            f"The budget of {budget} buys no design on the grid. "
            f"The cheapest is {_priced(everything[0])}."
        )
    nearest = f"{_priced(within[-1])}, which reaches {_assured(grid, within[-1])}"
    nearest += " in the least favourable case" if len(grid.cases) > 1 else ""
    if meeting and meeting[0] not in within:
        return "over_budget", (
            f"Meeting the target ({_target(grid)}) takes {_priced(meeting[0])}, which is over the "
            f"budget of {budget}. The best within it is {nearest}."
        )
    scope = " in every case" if len(grid.cases) > 1 else ""
    if request.target_error is None or (meeting and not beats_guessing(grid, within[-1])):
        return (
            "unreachable",
            f"No design is clearly better than guessing{scope}. The best is {nearest}.",
        )
    if tried := [design for design in designs if design.confirmed]:
        best = min(tried, key=grid.loss)
        return "unconfirmed", (
            f"The target ({_target(grid)}) is at the edge of what these designs can do. Some met "
            "it on the grid, but those that were tried on fresh replicates fell short. The best of "
            f"them, {_priced(best)}, has a chance of {_chance(best)}. "
            "Relax the target, or simulate larger studies or more replicates."
        )
    largest = max(design.samples for design in designs)
    return "unreachable", (
        f"No design of up to {largest:,} samples meets the target ({_target(grid)}){scope}. "
        f"The best is {nearest}. Relax the target, or simulate larger studies."
    )


def _chance(design: Design) -> str:
    """Of meeting the target. No number of replicates makes that certain."""
    most = min(1 - 1 / design.replicates, 0.99)
    chance = design.probability or 0
    return f"{most:.0%} or more" if chance > most else f"{chance:.0%}"


def _target(grid: Menu) -> str:
    return _promise(grid, grid.request.target_error or 0)


def _assured(grid: Menu, design: Design) -> str:
    return _promise(grid, design.assured)


def _promise(grid: Menu, value: float) -> str:
    return f"{_level(grid, value)} with probability {grid.request.probability:.0%}"


def _level(grid: Menu, value: float) -> str:
    metric = METRICS[grid.measure.name]
    side = "more" if metric.higher_is_better else "less"
    return f"{metric.title} of {score(value, metric.name)} or {side}"


def _priced(design: Design) -> str:
    size = f"{design.samples:,} samples"
    if design.donors and design.donors != design.samples:
        size = f"{design.donors:,} donors ({size})"
    if design.reads and design.sequenced_reads:
        size += f" at {short_number(design.reads)} assigned reads each"
        if design.sequenced_reads != design.reads:
            size += f" ({short_number(design.sequenced_reads)} sequenced)"
    return f"{size}, at a cost of {money(design.cost)}"
