"""One budget for two studies: a sample that trains the classifier cannot also test it."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from seqplan_service.advice.menu import Menu
from seqplan_service.advice.recruitment import Recruitment
from seqplan_workers.metrics import GUARD, metric_of

FEWEST_VALIDATED = 10  # in each class
_MANY = 1000


def leaving_enough(menu: Menu, designs: pd.DataFrame, budget: float) -> pd.DataFrame:
    """Those after which the budget still pays for the smallest validation study."""
    least = Recruitment(menu.request, (FEWEST_VALIDATED,) * menu.study.classes, menu.is_paired)
    return designs[designs["cost"] + least.cost(menu.sequenced(designs["reads"])) <= budget]


def validated(menu: Menu, designs: pd.DataFrame, budget: float) -> pd.Series:
    """The samples of each class that each design leaves the money to validate on."""
    many = Recruitment(menu.request, (_MANY,) * menu.study.classes, menu.is_paired)
    price = many.cost(menu.sequenced(designs["reads"])) / _MANY
    return (budget - designs["cost"]) / np.maximum(price, 1e-12)


def provable_loss(menu: Menu, designs: pd.DataFrame, budget: float) -> pd.Series:
    """The bound that validation is expected to put on each design, signed so lower is better.

    More training improves the classifier, and more validation tightens the bound.
    """
    variance = menu.metric.variance or metric_of(GUARD).variance
    assert variance
    of_many = variance(
        designs["expected"].clip(0.01, 0.99).to_numpy(), (_MANY,) * menu.study.classes
    )
    se = np.sqrt(of_many * _MANY / validated(menu, designs, budget))
    return menu.metric.sign * designs["expected"] - ndtri(menu.request.alpha) * se
