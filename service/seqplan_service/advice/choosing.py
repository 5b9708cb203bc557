"""Choosing among designs, and confirming the choice."""

from seqplan_service.advice.menu import Confirm, Menu
from seqplan_service.advice.types import Design
from seqplan_service.tables.baseline import majority_baseline

NEARLY_THE_BEST = 0.02  # with no target or budget, what is not worth paying to remove
_TRIES_FOR_A_TARGET = 5
_TRIES_OTHERWISE = 2


def frontier(grid: Menu, designs: list[Design]) -> list[Design]:
    """Keep the designs that nothing as cheap matches, by rising cost."""
    kept: list[Design] = []
    # Where samples or reads are free, equal costs go to the better and then the smaller design.
    for design in sorted(designs, key=lambda d: (d.cost, grid.loss(d), d.samples, d.reads or 0)):
        if not kept or grid.loss(design) < grid.loss(kept[-1]):
            kept.append(design)
    return kept


def affordable(grid: Menu, designs: list[Design]) -> list[Design]:
    budget = grid.request.budget
    return [design for design in frontier(grid, designs) if budget is None or design.cost <= budget]


def meeting_target(grid: Menu, designs: list[Design]) -> list[Design]:
    return [d for d in designs if (d.probability or 0) >= grid.request.probability]


def choose(grid: Menu, designs: list[Design]) -> Design | None:
    """Return what the request asks for, going by the designs' figures as they stand."""
    options = _options(grid, designs)
    if grid.request.target_error is not None:
        return next(iter(meeting_target(grid, options)), None)
    if not options:
        return None
    slack = 0 if grid.request.budget else NEARLY_THE_BEST
    return next(d for d in options if grid.loss(d) <= grid.loss(options[-1]) + slack)


def confirm_choice(
    grid: Menu, designs: list[Design], confirm: Confirm
) -> tuple[Design | None, list[Design]]:
    """Measure the choice afresh, and choose again, until the choice stands or the tries run out.

    Return it with all the designs, some of which now have their fresh figures.
    """
    has_target = grid.request.target_error is not None
    for tries_left in reversed(range(_TRIES_FOR_A_TARGET if has_target else _TRIES_OTHERWISE)):
        choice = choose(grid, designs)
        if choice is None or choice.confirmed:
            break
        if has_target:
            choice = _next_try(grid, designs, is_last=not tries_left)
        fresh = grid.confirmed(choice, confirm)
        designs = [design for design in designs if design is not choice] + (
            [fresh] if fresh else []
        )
    return choose(grid, [design for design in designs if design.confirmed]), designs


def _next_try(grid: Menu, designs: list[Design], is_last: bool) -> Design:
    """Try the cheapest; once one has fallen short, bisect the dearer ones.

    Designs share their replicates and so their luck: a failure's neighbour is likely to fail too.
    """
    standing = choose(grid, [design for design in designs if design.confirmed])
    untried = [
        design
        for design in meeting_target(grid, _options(grid, designs))
        if not design.confirmed and (standing is None or design.cost <= standing.cost)
    ]
    if is_last and standing is None:
        return untried[-1]  # the safest
    failed = [d.cost for d in designs if d.confirmed and not meeting_target(grid, [d])]
    dearer = [design for design in untried if failed and design.cost >= max(failed)]
    return dearer[(len(dearer) - 1) // 2] if dearer else untried[0]


def _options(grid: Menu, designs: list[Design]) -> list[Design]:
    return [design for design in affordable(grid, designs) if beats_guessing(grid, design)]


def beats_guessing(grid: Menu, design: Design) -> bool:
    """Whether the design clearly does better than always naming the larger class."""
    if grid.measure.name not in ("balanced_error", "error", "accuracy", "auc"):
        return True
    baseline = majority_baseline(grid.measure.name, grid.study.scenarios[design.scenario].shape)
    # Trained on one mix of classes and tested on another, that rule can be worse than a coin.
    guessing = min(grid.measure.sign * baseline, grid.measure.sign * 0.5)
    return grid.loss(design) < guessing - NEARLY_THE_BEST
