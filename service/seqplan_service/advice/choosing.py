"""Choosing among designs, going by their figures as they stand."""

import numpy as np
import pandas as pd

from seqplan_service.advice.menu import Menu, Row
from seqplan_service.advice.splitting import leaving_enough, provable_loss

NEARLY_THE_BEST = 0.02  # with no target or budget, what is not worth paying to remove
_AS_GOOD = 0.001  # what not even a budget is spent on
_LEAST_EDGE = 0.02  # over guessing
# Where samples or reads are free, equal costs go to the better and then the smaller design.
_CHEAPEST_FIRST = ["cost", "loss", "samples", "reads", "genes"]


def allowed(menu: Menu, designs: pd.DataFrame) -> pd.DataFrame:
    return designs[designs["genes"] <= (menu.request.max_genes or np.inf)]


def affordable(menu: Menu, designs: pd.DataFrame) -> pd.DataFrame:
    designs = designs[designs["cost"] <= (menu.request.budget or np.inf)]
    return leaving_enough(menu, designs, total) if (total := menu.request.total_budget) else designs


def useful(designs: pd.DataFrame) -> pd.DataFrame:
    """Those that clearly do better than guessing."""
    return designs[designs["edge"] > _LEAST_EDGE]


def reaching(designs: pd.DataFrame, loss: float) -> pd.DataFrame:
    return designs[designs["loss"] <= loss]


def cheapest(designs: pd.DataFrame) -> Row | None:
    return next(iter(designs.sort_values(_CHEAPEST_FIRST)[:1].to_dict("records")), None)


def best(designs: pd.DataFrame, slack: float = 0.0) -> Row | None:
    return cheapest(designs[designs["loss"] <= designs["loss"].min() + slack])


def closest(designs: pd.DataFrame) -> Row | None:
    """What to show in place of a design. A rule that guesses can look best in one metric."""
    return best(useful(designs)) or best(designs)


def frontier(designs: pd.DataFrame) -> pd.DataFrame:
    """Keep the designs that nothing as cheap matches, by rising cost."""
    ordered = designs.sort_values(_CHEAPEST_FIRST)
    return ordered[ordered["loss"] < ordered["loss"].cummin().shift(fill_value=np.inf)]


def choose(menu: Menu, designs: pd.DataFrame) -> Row | None:
    """Return what the request asks for."""
    request, options = menu.request, useful(affordable(menu, allowed(menu, designs)))
    if request.total_budget:
        return best_split(menu, options, request.total_budget)
    if menu.goal is not None:
        return cheapest(reaching(options, menu.goal))
    return best(options, _AS_GOOD if request.budget else NEARLY_THE_BEST)


def best_split(menu: Menu, designs: pd.DataFrame, budget: float) -> Row | None:
    """Of the designs that meet any target, the one that the rest of the budget proves best."""
    options = leaving_enough(menu, designs, budget)
    options = options if menu.goal is None else reaching(options, menu.goal)
    proved = provable_loss(menu, options, budget)
    return cheapest(options[proved <= proved.min() + _AS_GOOD])
