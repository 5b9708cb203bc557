"""Scoring forecasts, and holding the scores against their limits."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from seqplan_workers.arrays import Floats
from seqplan_workers.spec.advice import AdviceRequest
from support.forecasts import Forecast

TARGETS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3)
_PROBABILITY = AdviceRequest.model_fields["probability"].default


def scored(mean: float, low: float, high: float, truth: float) -> dict[str, float]:
    """The score is Gneiting and Raftery's, of an 80% interval: lower is better."""
    return {
        "miss": abs(mean - truth),
        "bias": mean - truth,
        "held": float(low <= truth <= high),
        "width": high - low,
        "score": high - low + 10 * (max(low - truth, 0) + max(truth - high, 0)),
    }


def named(prefix: str, row: dict) -> dict:
    return {f"{prefix} {name}": value for name, value in row.items()}


def promises(forecast: Forecast, curve: dict[int, Floats], pipelines: range) -> Iterator[dict]:
    """For each target that gets a design, tightest first: its stated chance, and the real one.

    The design is the smallest of the curve's sizes at which some pipeline is likely enough.
    """
    for target in TARGETS:
        for scenario, studies in enumerate(curve.values()):
            stated, best = max(
                (np.mean(forecast.possible(scenario, p) <= target), p) for p in pipelines
            )
            if stated >= _PROBABILITY:
                yield {"stated": stated, "met": np.mean(studies[:, best] <= target)}
                break


def criterion(name: str, rows: pd.DataFrame, values, least=-np.inf, most=np.inf) -> dict:
    """A weighted mean, which passes within two standard errors of its limits.

    Rows of one `unit` are not independent: a task's pilots share its truth.
    """
    shares = rows.weight / rows.weight.sum()
    mean = float((shares * values).sum())
    by_unit = (shares * (values - mean)).groupby(rows.unit).sum()
    se = float(np.sqrt((by_unit**2).sum() * len(by_unit) / max(len(by_unit) - 1, 1)))
    row = {"criterion": name, "pilots": len(rows), "value": f"{mean:.3f} ± {se:.3f}"}
    limits = [f"{sign} {x}" for sign, x in (("≥", least), ("≤", most)) if np.isfinite(x)]
    passes = least <= mean + 2 * se and mean - 2 * se <= most
    return row | {"limit": ", ".join(limits), "passes": passes} if limits else row


def means(table: pd.DataFrame, by: list[str], columns: list[str]) -> list[dict]:
    groups = table.groupby(by, sort=False)
    return (
        groups[columns].mean().round(3).assign(rows=groups.size()).reset_index().to_dict("records")
    )
