"""From a finished job and a request to the advice, as facts. `render.advice` words it."""

import math
from typing import Any

import pandas as pd

from seqplan_service.advice import alternatives
from seqplan_service.advice.assumptions import assumptions
from seqplan_service.advice.checking import check_request
from seqplan_service.advice.choosing import (
    affordable,
    allowed,
    best,
    cheapest,
    choose,
    closest,
    frontier,
    reaching,
    useful,
)
from seqplan_service.advice.confirming import confirmed, corrected, without_luck
from seqplan_service.advice.curve import curve_through
from seqplan_service.advice.menu import Menu, Row, Simulate
from seqplan_service.advice.objections import VERDICTS, objection_to
from seqplan_service.advice.types import Advice, Design, Shortfall, Verdict
from seqplan_service.advice.validation.sizing import validation_of
from seqplan_service.tables.source import JobResults
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.spec.advice import AdviceRequest

_WIDE_RANGE = 0.08  # a forecast that leaves more open cannot decide between designs


def advise(results: JobResults, request: AdviceRequest, simulate: Simulate) -> Advice:
    """Recommend a design, or say why there is none. Only `simulate` runs any replicates."""
    check_request(results.study, request)
    menu = Menu(results, request)
    if not len(results.status(results.study.metrics[0])):
        raise SpecError(Problem("", "the job has no finished replicates to advise from yet"))
    found: dict[str, Any]
    if objection := objection_to(results, request):
        found = {"verdict": VERDICTS[objection.code], "objection": objection}
        is_undecided = objection.code == "no_signal"
    else:
        found = _from_designs(menu, simulate)
        shown = found.get("design") or found.get("nearest")
        is_undecided = bool(shown and shown.high - shown.low > _WIDE_RANGE)
        if (design := found.get("design")) and menu.pilots:  # the pilot may be enough as it is
            is_undecided &= design.samples > menu.pilots[0].samples
    if is_undecided and menu.pilots:
        found["larger_pilot"] = alternatives.larger_pilot(menu, menu.pilots[0])
    return Advice(
        **found,
        cautions=assumptions(menu, found.get("design")),
        request=request,
        class_count=results.study.classes,
        covers_depth=menu.assigned_share is not None,
    )


def provisional_design(results: JobResults, request: AdviceRequest) -> Design | None:
    """What the replicates so far point to. Nothing has confirmed it."""
    menu = Menu(results, request)
    grid = menu.grid(menu.leading_cases)
    if grid.empty or allowed(menu, grid).empty:
        return None
    row = choose(menu, alternatives.candidates(menu, grid))
    return menu.design(row) if row else None


def _from_designs(menu: Menu, simulate: Simulate) -> dict[str, Any]:
    grid = menu.grid(menu.leading_cases)
    if grid.empty or allowed(menu, grid).empty:
        return {"verdict": "unreachable", "shortfall": "no_fit"}
    hoped = alternatives.candidates(menu, grid)
    row, measured = confirmed(menu, hoped, simulate)
    designs = corrected(menu, hoped, measured)
    if menu.request.clinical_targets:  # the grid's own figures are for another threshold
        hoped, grid = designs, designs[designs["on_grid"]]
    found: dict[str, Any]
    if row:
        design = menu.design(row)
        safer = (
            None if menu.request.total_budget else alternatives.with_margin(menu, designs, design)
        )
        if safer:  # a cheaper point that looks as safe on the grid was lucky
            grid = grid[(grid["cost"] >= safer.cost) | (grid["probability"] < safer.probability)]
        found = {"verdict": "recommended", "design": design, "safer": safer}
    else:
        found = _refusal(menu, allowed(menu, hoped), without_luck(menu, measured, designs))
    advised, nearest = found.get("design"), found.get("nearest")
    shown = None if found.get("shortfall") == "guessing" else advised or nearest
    if shown:
        found["curve"] = curve_through(menu, hoped, shown, simulate if advised else None)
        found["validation"] = validation_of(menu, shown)
    if advised and found["validation"]:
        found["split"] = alternatives.split_of(menu, designs, advised, found["validation"])
    return found | {
        "frontier": _frontier(menu, grid, shown, advised or found.get("needed")),
        "cases": alternatives.by_case(menu, advised, nearest),
        "panels": alternatives.by_panel(menu, designs, shown, bool(advised)) if shown else [],
    }


def _frontier(
    menu: Menu, grid: pd.DataFrame, shown: Design | None, enough: Design | None
) -> list[Design]:
    """The grid's own figures, as in the job's tables, around the design that the advice speaks of.

    Points that would contradict the advice are left out: only `enough` and dearer meet the target.
    """

    def best_of(designs: pd.DataFrame) -> list[Design]:
        return list(map(menu.design, frontier(designs).to_dict("records")))

    grid = useful(allowed(menu, grid))
    if menu.goal is not None and not menu.request.total_budget:
        too_cheap = grid[grid["cost"] < (enough.cost if enough else math.inf)]
        grid = grid.drop(reaching(too_cheap, menu.goal).index)
    if shown is None:
        return best_of(grid)
    extra, gain = grid["cost"] - shown.cost, menu.loss(dict(shown)) - grid["loss"]
    cheaper, dearer = grid[(extra < 0) & (gain < 0)], grid[(extra > 0) & (gain > 0)]
    return [*best_of(cheaper), shown, *best_of(dearer)]


def _refusal(menu: Menu, designs: pd.DataFrame, measured: pd.DataFrame) -> dict[str, Any]:
    def refused(verdict: Verdict, shortfall: Shortfall, **rows: Row | None) -> dict[str, Any]:
        named = {name: menu.design(row) for name, row in rows.items() if row}
        return {"verdict": verdict, "shortfall": shortfall, **named}

    target, within = menu.goal, affordable(menu, designs)
    if within.empty:
        return refused("over_budget", "buys_nothing", needed=cheapest(designs))
    meeting = designs[:0] if target is None else reaching(designs, target)
    nearest, was_hoped = best(useful(measured)), len(affordable(menu, useful(meeting)))
    if was_hoped and nearest:
        return refused("unconfirmed", "fell_short", nearest=nearest)
    nearest = nearest or closest(within)
    if len(useful(meeting)) and not was_hoped:
        needed = cheapest(useful(meeting))
        return refused("over_budget", "target_over_budget", needed=needed, nearest=nearest)
    if target is None or len(meeting) or useful(designs).empty:
        return refused("unreachable", "guessing", nearest=nearest)
    return refused("unreachable", "out_of_reach", nearest=nearest)
