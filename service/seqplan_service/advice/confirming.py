"""Closing in on the design with fresh replicates: the winner of a noisy grid was likely lucky."""

import numpy as np
import pandas as pd
from scipy.special import softmax

from seqplan_service.advice.choosing import affordable, allowed, best, choose, reaching
from seqplan_service.advice.menu import POINT, Menu, Row, Simulate

_MOST_ROUNDS = 4
# Sizes of one depth share their draws, so a few neighbours cost little more than one.
_RUNG = 1.08
_LADDER = _RUNG ** np.arange(-2, 3)
_NEARBY = 0.3  # in log size


def confirmed(
    menu: Menu, designs: pd.DataFrame, simulate: Simulate
) -> tuple[Row | None, pd.DataFrame]:
    """Measure designs until nothing untried promises to be much cheaper than one that holds.

    Return that one, with all that were measured.
    """
    measured, has_target = designs[:0], menu.goal is not None
    holding, untried = None, np.ones(len(designs), dtype=bool)
    curves = designs
    for _ in range(_MOST_ROUNDS if has_target else 1):
        hope = choose(menu, hopes := curves[untried])
        ladder = _LADDER if has_target and (hope or len(measured)) else np.ones(1)
        # The grid can only guess at clinical targets, so it does not have the last word on them.
        if hope is None and holding is None and (len(measured) or menu.request.clinical_targets):
            hope = _safest(menu, hopes, measured)
        if hope is None or (holding and holding["cost"] <= _RUNG * hope["cost"]):
            break
        rungs = _ladder(affordable(menu, hopes), hope, ladder)
        untried[designs.index.get_indexer(rungs.index)] = False
        if len(fresh := menu.measured(rungs, simulate)):
            measured = pd.concat([measured, fresh], ignore_index=True)
            curves = corrected(menu, designs, measured)
            holding = choose(menu, without_luck(menu, measured, curves))
    return holding, measured


def corrected(menu: Menu, designs: pd.DataFrame, measured: pd.DataFrame) -> pd.DataFrame:
    """Move the curves onto the fresh figures: designs share their replicates, and so their luck.

    Each size moves by a kernel-weighted mean of the gaps found at the sizes nearest to it.
    """
    if measured.empty:
        return designs
    figures = list(menu.prospects.rising)
    hoped = measured[POINT].merge(designs, on=POINT)
    gaps = np.nan_to_num(measured[figures].to_numpy(float) - hoped[figures].to_numpy(float))
    distances = np.log(designs["samples"].to_numpy(float)[:, None] / hoped["samples"].to_numpy())
    moved = designs[figures] + softmax(-0.5 * (distances / _NEARBY) ** 2, axis=1) @ gaps
    own = ["expected", "assured", "low", "high"]
    moved[own] = moved[own].clip(*menu.metric.bounds)
    shares = ["probability", *menu.prospects.paired]
    moved[shares] = moved[shares].clip(0, 1)
    return menu.priced(designs.assign(**moved))


def without_luck(menu: Menu, measured: pd.DataFrame, curves: pd.DataFrame) -> pd.DataFrame:
    """The first of many neighbours to pass was lucky too, unless the curve through them agrees.

    Such a design gets the curve's figures.
    """
    if (goal := menu.goal) is None:
        return measured
    on_curve = measured[POINT].merge(curves, on=POINT)
    passed, agreed = (reaching(each, goal).index for each in (measured, on_curve))
    lucky = passed.difference(agreed)
    return pd.concat([measured.drop(lucky), on_curve.loc[lucky]])


def _safest(menu: Menu, hopes: pd.DataFrame, measured: pd.DataFrame) -> Row | None:
    """The luck may have been local, so the best design gets a try before the target is given up."""
    found = best(affordable(menu, allowed(menu, hopes)))
    return found if found and (found["cost"] > measured["cost"]).all() else None


def _ladder(designs: pd.DataFrame, middle: Row, ratios: np.ndarray) -> pd.DataFrame:
    same = (designs["pipeline"] == middle["pipeline"]) & (designs["reads"] == middle["reads"])
    line = designs[same]
    distances = np.abs(np.log(line["samples"].to_numpy() / (middle["samples"] * ratios[:, None])))
    near = distances.argmin(axis=1)[distances.min(axis=1) < np.log(_RUNG)]
    return line.iloc[np.unique(near)]
