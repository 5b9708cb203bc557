"""How good the forecast is: draw pilots, forecast a larger study, and compare with the cohort.

    python -m benchmarks.backtest [--data FOLDER] [--pilots N] [--seed S] [--quick]

A criterion passes if it is within two standard errors of its limit.
"""

import argparse
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from seqplan_workers.models.pilot.verdicts import objection

from benchmarks.tables import print_table
from seqplan_workers.dataset import Dataset
from seqplan_workers.models.pilot.model import Pilot
from support.forecasts import FEATURES, Forecast, draw_rows, resampled_errors
from support.truths import public_cohorts, simulated_cohorts, subset

GRID = (40, 80, 120, 200, 320)
SIMULATED_SIZE = 200
TARGETS = (0.1, 0.15, 0.2, 0.25, 0.3)
STEEP = 0.07  # the least fall in true error between the pilot's size and the forecast's
Z_80 = 1.2816


def forecast_rows(forecast: Forecast, size: int, truth, random) -> Iterator[dict]:
    """One row for each pipeline, with the pilot's own cross-validated error beside the forecast."""
    samples = len(forecast.pilot.counts)
    flat = resampled_errors(forecast.pilot, 2 * int(0.45 * samples), 30, random).mean(axis=0)
    for pipeline, features in enumerate(FEATURES):
        mean, low, high = forecast.summary(size, pipeline)
        true = truth[:, pipeline].mean()
        yield {
            "features": features,
            "truth": true,
            "forecast": mean,
            "bias": mean - true,
            "miss": abs(mean - true),
            "flat miss": abs(flat[pipeline] - true),
            "held": low <= true <= high,
            "score": interval_score(low, high, true),
            "flat score": interval_score(*wilson(flat[pipeline], samples), true),
        }


def interval_score(low: float, high: float, truth: float) -> float:
    """Gneiting and Raftery's score of an 80% interval: lower is better."""
    return high - low + 10 * (max(low - truth, 0) + max(truth - high, 0))


def wilson(error: float, samples: int) -> tuple[float, float]:
    pull = Z_80**2 / samples
    half = np.sqrt(pull * (error * (1 - error) + pull / 4))
    return (error + pull / 2 - half) / (1 + pull), (error + pull / 2 + half) / (1 + pull)


def real_rows(name: str, cohort: Dataset, pilots: int, random) -> Iterator[dict]:
    smaller_class = min(np.bincount(cohort.facts.labels))
    size = 2 * min(int(0.8 * smaller_class), 80)
    truth = resampled_errors(cohort, size, 150, random)
    for kind, samples, share in ("24", 24, 1), ("40", 40, 1), ("thinned", 40, 0.1):
        for _ in range(pilots):
            rows = draw_rows(cohort, samples, random)
            counts = random.binomial(cohort.counts[rows].astype(np.int64), share)
            reads = cohort.counts[rows].sum() / samples
            forecast = Forecast(subset(cohort, rows, counts), [size], reads, random)
            for row in forecast_rows(forecast, size, truth, random):
                yield {"cohort": name, "pilot": kind, "size": size, **row}


def simulated_rows(name: str, cohort: Dataset, pilots: int, random) -> tuple[list, list]:
    """Return the forecasts, and the designs that every third pilot was also asked for."""
    truth = cache(lambda size: resampled_errors(cohort, size, 60, random))
    steep = truth(40)[:, 0].mean() - truth(SIMULATED_SIZE)[:, 0].mean() >= STEEP
    about = {"cohort": name, "pilot": "steep" if steep else "gentle", "size": SIMULATED_SIZE}
    forecasts, designs = [], []
    for turn in range(pilots):
        asked = turn % 3 == 0
        pilot = subset(cohort, draw_rows(cohort, 40, random))
        forecast = Forecast(pilot, list(GRID) if asked else [SIMULATED_SIZE], None, random)
        rows = forecast_rows(forecast, SIMULATED_SIZE, truth(SIMULATED_SIZE), random)
        forecasts += [about | row for row in rows]
        advised = [(t, d) for t in TARGETS if asked and (d := forecast.design(t))]
        met = [np.mean(truth(d.samples)[:, d.pipeline] <= target) for target, d in advised]
        designs += [np.mean(met)] if met else []
    return forecasts, designs


def signal_claimed(dataset: Dataset, seed: int) -> bool:
    return objection(Pilot(dataset="pilot").prepare(dataset, seed)) is None


def false_hope(name: str, cohort: Dataset, shuffles: int, random) -> list[dict]:
    everyone = np.arange(len(cohort.counts))
    shuffled = [
        subset(cohort, everyone, labels=random.permutation(cohort.facts.labels))
        for _ in range(shuffles)
    ]
    claims = [signal_claimed(each, turn) for turn, each in enumerate(shuffled)]
    forecasts = [Forecast(each, [200], None, random).summary(200, 0) for each in shuffled[:20]]
    return [
        criterion(f"{name}, shuffled: signal claimed", claims, most=0.1),
        criterion(f"{name}, shuffled: forecast at 200 samples", [each[0] for each in forecasts]),
        criterion(f"{name}, real labels: signal claimed", [signal_claimed(cohort, 0)], least=1),
    ]


def criterion(name: str, values, most=None, least=None) -> dict:
    values = np.asarray(values, dtype=float)
    mean = values.mean()
    se = values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else 0.0
    row = {"criterion": name, "pilots": len(values), "value": f"{mean:.3f}", "se": f"{se:.3f}"}
    if most is None and least is None:
        return row
    passes = mean - 2 * se <= most if least is None else mean + 2 * se >= least
    return row | {"limit": f"≤ {most}" if least is None else f"≥ {least}", "passes": bool(passes)}


def criteria(table: pd.DataFrame) -> Iterator[dict]:
    by_pilot = dict(list(table.groupby("pilot")))
    for kind, limit in ("24", 0.05), ("40", 0.03):
        if (rows := by_pilot.get(kind)) is not None:
            yield criterion(f"real, pilot of {kind}: miss", rows.miss, most=limit)
            yield criterion(f"real, pilot of {kind}: bias", rows.bias, least=-0.01)
    if (rows := by_pilot.get("thinned")) is not None:
        yield criterion("real, thinned tenfold: miss at full depth", rows.miss, most=0.05)
    if (rows := by_pilot.get("steep")) is not None:
        ratio, scale = rows.miss.mean() / rows["flat miss"].mean(), rows["flat miss"].mean()
        # The delta method: these have the ratio as their mean, and its standard error.
        ratios = ratio + (rows.miss - ratio * rows["flat miss"]) / scale
        yield criterion("steep curves: miss over the flat error's", ratios, most=0.5)
    for name, kinds in ("real", ["24", "40"]), ("simulated", ["steep", "gentle"]):
        if len(rows := table[table.pilot.isin(kinds)]):
            yield criterion(f"{name}: 80% range holds the truth", rows.held, least=0.7)
            gains = rows.score - rows["flat score"]
            yield criterion(f"{name}: interval score less the flat range's", gains, most=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of public cohorts")
    parser.add_argument("--pilots", type=int, default=2, help="for each cohort and pilot size")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    pilots = 1 if options.quick else options.pilots
    random = np.random.default_rng(options.seed)

    public = public_cohorts(options.data) if options.data else {}
    made_up = simulated_cohorts(options.seed)
    rows = [row for name, c in public.items() for row in real_rows(name, c, pilots, random)]
    designs = []
    for name, cohort in made_up.items():
        forecasts, met = simulated_rows(name, cohort, 2 * pilots, random)
        rows += forecasts
        designs += met
    table = pd.DataFrame(rows)
    for features, part in table.groupby("features"):
        means = (
            part.drop(columns="features").groupby(["cohort", "pilot", "size"], sort=False).mean()
        )
        shown = means.round(3).reset_index().to_dict("records")
        print_table(f"By cohort, {features} genes", shown)
        print_table(f"Criteria, {features} genes", list(criteria(part)))

    name = "cervical" if public else "heavy tails"
    cohort = public.get(name) or subset(made_up[name], np.arange(40))
    print_table(
        "Advice and false hope",
        [
            criterion("studies recommended at 80% that meet their target", designs, least=0.7),
            *false_hope(name, cohort, 10 if options.quick else 100, random),
        ],
    )


if __name__ == "__main__":
    main()
