"""What a design's classifier may truly achieve, as equally likely values of each measure."""

import math
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from seqplan_service.advice.menu import Menu
from seqplan_service.advice.prospects import seen_values, true_values
from seqplan_service.advice.target import WantedMetric
from seqplan_service.advice.types import Design
from seqplan_workers.arrays import Floats
from seqplan_workers.metrics import GUARD

_QUANTILES = np.arange(0.005, 1, 0.01)


class Outlook(NamedTuple):
    values: Floats
    mean: float
    basis: Literal["forecast", "assumed", "derived"]


def outlooks(menu: Menu, design: Design) -> dict[str, Outlook] | None:
    """Of sensitivity, specificity and AUC. None if the job measured nothing that gives them.

    With more than two classes, the sensitivity is that of the worst class.
    """
    shape, read = menu.replicates_of(design)

    def forecast(*names: str) -> Outlook | None:
        for wanted in filter(None, (WantedMetric.find(menu.study, name) for name in names)):
            if (true := true_values(wanted, shape, read)).size:
                return Outlook(
                    np.quantile(true, _QUANTILES), seen_values(wanted, read).mean(), "forecast"
                )
        return None

    # What was not measured follows from the rest, if scores are normal and the classes fare alike.
    error, auc = forecast(GUARD, "error"), forecast("auc")
    if error:
        right = 1 - error.values
    elif auc:
        right = ndtr(ndtri(auc.values) / math.sqrt(2))
    else:
        return None

    def outlook(assumed: float | None, measured: Outlook | None, derived: Floats) -> Outlook:
        if assumed is not None:
            return Outlook(np.array([assumed]), assumed, "assumed")
        return measured or Outlook(derived, derived.mean(), "derived")

    request = menu.request
    found = forecast("sensitivity" if len(shape.test) == 2 else "worst_sensitivity")
    return {
        "sensitivity": outlook(request.assumed_sensitivity, found, right),
        "specificity": outlook(request.assumed_specificity, forecast("specificity"), right),
        "auc": outlook(request.assumed_auc, auc, ndtr(math.sqrt(2) * ndtri(right))),
    }
