"""The advice in plain sentences."""

from seqplan_service.advice.choosing import NEARLY_THE_BEST, affordable, frontier, meeting_target
from seqplan_service.advice.grid import Grid
from seqplan_service.advice.types import CaseAdvice, Design, Verdict
from seqplan_service.results.wording import gap_with_unit, score
from seqplan_workers.metrics import METRICS
from seqplan_workers.spec.quantities import format_reads

_MOST_CASES_TOLD = 4


def money(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"


def recommendation(grid: Grid, design: Design) -> str:
    request, title = grid.request, METRICS[grid.measure.name].title
    if request.target_error is not None:
        opening = f"The cheapest design that meets the target ({_target(grid)}) is"
        chance = f"It meets the target with probability {design.probability:.0%}"
    else:
        opening = (
            f"The best design within the budget of {money(request.budget)} is"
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
        f"is {expected} (80% range {low} to {high}). {chance}, "
        f"as confirmed on {design.replicates} fresh replicates.{cases}"
    )


def refusal(grid: Grid, designs: list[Design], cases: list[CaseAdvice]) -> tuple[Verdict, str]:
    """Say why none of these designs is recommended, and what comes nearest."""
    verdict, reason = _why_not(grid, designs)
    served = [f"for {each.case}, {_priced(each.design)}" for each in cases if each.design]
    if served:
        reason += f" If you can rule out the harder cases, these would do: {_some(served)}."
    return verdict, reason


def _why_not(grid: Grid, designs: list[Design]) -> tuple[Verdict, str]:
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
    if meeting and meeting[0] not in within:
        return "over_budget", (
            f"Meeting the target ({_target(grid)}) takes {_priced(meeting[0])}, which is over the "
            f"budget of {budget}. The best within it is {nearest}."
        )
    scope = " in every case" if len(grid.cases) > 1 else ""
    if request.target_error is None or (meeting and not any(d.confirmed for d in designs)):
        return (
            "unreachable",
            f"No design is clearly better than guessing{scope}. The best is {nearest}.",
        )
    if any(design.confirmed for design in designs):
        return "unconfirmed", (
            f"Some designs seemed to meet the target ({_target(grid)}), but those that were tried "
            f"on fresh replicates fell short. The best is {nearest}."
        )
    largest = max(design.samples for design in designs)
    return "unreachable", (
        f"No design of up to {largest:,} samples meets the target ({_target(grid)}){scope}. "
        f"The best is {nearest}. Relax the target, or simulate larger studies."
    )


def _target(grid: Grid) -> str:
    return _promise(grid, grid.request.target_error or 0)


def _assured(grid: Grid, design: Design) -> str:
    return _promise(grid, design.assured)


def _promise(grid: Grid, value: float) -> str:
    metric = METRICS[grid.measure.name]
    side = "more" if metric.higher_is_better else "less"
    level = f"{metric.title} of {score(value, metric.name)} or {side}"
    return f"{level} with probability {grid.request.probability:.0%}"


def _priced(design: Design) -> str:
    size = f"{design.samples:,} samples"
    if design.donors and design.donors != design.samples:
        size = f"{design.donors:,} donors ({size})"
    if design.reads and design.sequenced_reads:
        size += f" at {_reads(design.reads)} assigned reads each"
        if design.sequenced_reads != design.reads:
            size += f" ({_reads(design.sequenced_reads)} sequenced)"
    return f"{size}, at a cost of {money(design.cost)}"


def _reads(reads: float) -> str:
    return format_reads(float(f"{reads:.3g}"))


def _some(items: list[str]) -> str:
    more = len(items) - _MOST_CASES_TOLD
    return "; ".join(items[:_MOST_CASES_TOLD] + [f"and {more} more"] * (more > 0))
