"""What else a lab may weigh: other assumptions, other panels, a margin, a larger pilot."""

import math

import numpy as np
import pandas as pd

from seqplan_service.advice.between import filled_in
from seqplan_service.advice.choosing import (
    affordable,
    allowed,
    best_split,
    cheapest,
    choose,
    closest,
    frontier,
    reaching,
    useful,
)
from seqplan_service.advice.menu import Menu, Row
from seqplan_service.advice.pilots import PilotSamples
from seqplan_service.advice.prices import Order
from seqplan_service.advice.splitting import validated
from seqplan_service.advice.types import (
    CaseAdvice,
    Design,
    LargerPilot,
    PanelAdvice,
    Split,
    Validation,
)
from seqplan_workers.models.pilot.narrowing import range_ratio

_MOST_PANELS, _MOST_CASES_FILLED_IN = 6, 12
_USEFUL_NARROWING = 0.25
_LARGEST_GROWTH = 8  # times the pilot


def candidates(menu: Menu, grid: pd.DataFrame) -> pd.DataFrame:
    """Fill in the pipelines that win anywhere: overall, or among those of a panel on show."""
    groups = [allowed(menu, grid), *(grid[grid["genes"] == size] for size in _panel_sizes(grid))]
    winners = {pipeline for group in groups for pipeline in frontier(useful(group))["pipeline"]}
    winners |= {pipeline for group in groups for pipeline in frontier(group)["pipeline"]}
    return filled_in(menu, grid[grid["pipeline"].isin(winners)])


def by_case(menu: Menu, advised: Design | None, nearest: Design | None) -> list[CaseAdvice]:
    leading, found = menu.leading_cases, []
    for case in menu.cases if len(menu.cases) > 1 else []:
        design, best = advised, nearest
        if leading != [case]:
            design, best = _alone(menu, menu.grid([case]))
        found.append(CaseAdvice(case=case, design=design, best=best, leads=case in leading))
    return found


def _alone(menu: Menu, designs: pd.DataFrame) -> tuple[Design | None, Design | None]:
    if designs.empty:
        return None, None
    if len(menu.cases) <= _MOST_CASES_FILLED_IN:
        designs = candidates(menu, designs)
    return _or_nearest(menu, choose(menu, designs), affordable(menu, allowed(menu, designs)))


def by_panel(
    menu: Menu, designs: pd.DataFrame, reference: Design, is_advised: bool
) -> list[PanelAdvice]:
    """At the reference's depth, the fewest samples with which each panel does as well as asked."""
    sizes, found = _panel_sizes(designs), []
    level = menu.loss(dict(reference)) if menu.goal is None else menu.goal
    at_depth = designs[designs["reads"] == (reference.reads or 0)]
    for size in sizes if len(sizes) > 1 else []:
        own = at_depth[at_depth["genes"] == size]
        design, best = _or_nearest(menu, cheapest(reaching(useful(own), level)), own)
        if reference.confirmed and size == reference.genes:
            design, best = (reference, None) if is_advised else (None, reference)
        if shown := design or best:
            found.append(PanelAdvice(genes=size, is_panel=shown.is_panel, design=design, best=best))
    return found


def _panel_sizes(designs: pd.DataFrame) -> list[int]:
    sizes = np.unique(designs["genes"])
    places = np.linspace(0, len(sizes) - 1, min(len(sizes), _MOST_PANELS)).round().astype(int)
    return sizes[places].tolist()


def _or_nearest(
    menu: Menu, row: Row | None, others: pd.DataFrame
) -> tuple[Design | None, Design | None]:
    nearest = None if row else closest(others)
    return (menu.design(row) if row else None), (menu.design(nearest) if nearest else None)


def with_margin(menu: Menu, designs: pd.DataFrame, design: Design) -> Design | None:
    """The cheapest design whose chance is two standard errors clear, unless this one's is."""
    wanted = menu.request.probability
    clear = min(round(wanted + 2 * math.sqrt(wanted * (1 - wanted) / design.replicates), 9), 1)
    if design.probability is None or design.probability >= clear:
        return None
    options = useful(affordable(menu, allowed(menu, designs)))
    found = cheapest(options[(options["probability"] >= clear) & (options["cost"] > design.cost)])
    return menu.design(found) if found else None


def split_of(
    menu: Menu, designs: pd.DataFrame, design: Design, validation: Validation
) -> Split | None:
    """What a total budget came to, or what to run if the training budget is all that there is."""
    if total := menu.request.total_budget:
        samples, cost = validation.samples, validation.cost
        return Split(
            budget=total, training=design, validation_samples=samples, validation_cost=cost
        )
    if not (budget := menu.request.budget) or validation.total_cost <= budget:
        return None
    if not (row := best_split(menu, useful(allowed(menu, designs)), budget)):
        return None
    samples = int(validated(menu, pd.DataFrame([row]), budget).iloc[0]) * menu.study.classes
    training, rest = menu.design(row), round(budget - row["cost"], 6)
    return Split(budget=budget, training=training, validation_samples=samples, validation_cost=rest)


def larger_pilot(menu: Menu, pilot: PilotSamples) -> LargerPilot | None:
    """The fewest whole donors, sequenced like the pilot's, that narrow the range by a quarter."""
    step, donor_share = menu.sample_step, len(pilot.cohort.donor_classes) / pilot.samples
    for added in range(step, (_LARGEST_GROWTH - 1) * pilot.samples + 1, step):
        narrowing = 1 - range_ratio(pilot.samples, pilot.samples + added, pilot.cohort.classes)
        if narrowing >= _USEFUL_NARROWING:
            sequenced = menu.sequenced(pilot.depth)
            cost = Order(added, math.ceil(added * donor_share), sequenced).cost(menu.request)
            return LargerPilot(added_samples=added, cost=round(cost, 6), narrowing=narrowing)
    return None
