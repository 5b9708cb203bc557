"""How good the forecast is: draw pilots, forecast a larger study, and compare with the cohort.

    python -m benchmarks.forecast.backtest FOLDER_OF_COHORTS [--pilots N] [--only PART]

Each forecast uses constants that were fitted without its cohort, and so does the yardstick.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.forecast import yardstick
from benchmarks.forecast.calibration import fit_curves, pilots_of
from benchmarks.forecast.cases import (
    SIMULATED,
    AdvisedPilot,
    LeftOut,
    Real,
    dataset_of,
    forecast_of,
    kept,
    real_cases,
    true_curve,
)
from benchmarks.forecast.scores import criterion, means, named, promises, scored
from benchmarks.forecast.several_classes import several_classes
from benchmarks.tables import print_table
from seqplan_workers.dataset import Dataset
from seqplan_workers.metrics.sampling_noise import RANGE
from seqplan_workers.models.chance import SIGNAL_LEVEL, Signal
from seqplan_workers.models.pilot.real_curves import Curves
from seqplan_workers.models.resample.cohort import cohort_of
from seqplan_workers.numerics.keys import derive_key, generator
from support.forecasts import PIPELINES, Forecast, draw_rows, resampled_errors
from support.tasks import TASKS_OF_SEVERAL_CLASSES
from support.truths import subset

# By the pilot's size: the most miss, the least bias, and the most that a promise may fall short.
LIMITS = {12: (0.065, -0.02, 0.07), 24: (0.05, -0.015, 0.05), 40: (0.04, -0.015, 0.05)}
STEEP = 0.07  # the least fall in true error between the pilot's size and the forecast's
# By the pilot's size: the signals that the test of release 8393b3e finds in the same pilots.
_SIGNAL_DRAWS, _FIRST_RELEASE_SIGNALS = 6, {12: 67, 24: 81, 40: 97}
_Z_80 = 1.2816
_DEFAULTS = range(len(PIPELINES))


def real_studies(pilots: list[AdvisedPilot], draws: int, left_out: LeftOut) -> None:
    yardsticks = yardstick.left_out_forecasts(pilots)
    forecasts, tightest = [], []
    for pilot, plain in zip(pilots, yardsticks, strict=True):
        if pilot.turn >= draws:
            continue
        case, curve = pilot.case, true_curve(pilot.case)
        forecast = forecast_of(case, pilot.rows, left_out(case.cohort))
        about = {"cohort": case.cohort, "unit": str(case), "pilot": pilot.samples}
        about["weight"] = pilot.weight
        for place, pipeline in enumerate(PIPELINES):
            truth = curve[max(curve)][:, place].mean()
            row = about | {"pipeline": pipeline}
            row |= scored(*forecast.summary(len(curve) - 1, place), truth)
            own = forecast.summary([*curve].index(pilot.samples), place)
            row |= named("own", scored(*own, curve[pilot.samples][:, place].mean()))
            if plain is not None:
                ends = np.quantile(plain[place], RANGE)
                row |= named("yardstick", scored(plain[place].mean(), *ends, truth))
            forecasts.append(row)
        tightest += [about | each for each in [*promises(forecast, curve, _DEFAULTS)][:1]]
    table, promised = pd.DataFrame(forecasts), pd.DataFrame(tightest)
    columns = ["miss", "bias", "held", "score"]
    columns += [f"yardstick {name}" for name in columns]
    print_table("By cohort, over the three pipelines", means(table, ["cohort", "pilot"], columns))
    print_table("Tightest targets", means(promised, ["cohort", "pilot"], ["stated", "met"]))
    for size, rows in table.groupby("pilot"):
        found = _real_criteria(rows, promised[promised.pilot == size], *LIMITS[size])
        print_table(f"Pilots of {size} that get advice", list(found))


def _real_criteria(table, promised, miss: float, bias: float, shortfall: float) -> Iterator[dict]:
    for pipeline, rows in table.groupby("pipeline", sort=False):
        yield criterion(f"{pipeline}: miss", rows, rows.miss, most=miss)
        yield criterion(f"{pipeline}: bias", rows, rows.bias, least=bias)
        yield criterion(f"{pipeline}: range holds the truth", rows, rows.held, 0.75, 0.9)
        yield criterion(f"{pipeline}: width", rows, rows.width)
        yield criterion(f"{pipeline}: bias at the pilot's size", rows, rows["own bias"])
        yield criterion(f"{pipeline}: range holds it there", rows, rows["own held"])
        both = rows.dropna()
        for name in "miss", "bias", "held", "score":
            yield criterion(f"{pipeline}: yardstick's {name}", both, both[f"yardstick {name}"])
        gains = both.score - both["yardstick score"]
        yield criterion(f"{pipeline}: score less the yardstick's", both, gains, most=0)
    yield criterion("tightest target: stated chance", promised, promised.stated)
    gaps = promised.stated - promised.met
    yield criterion("tightest target: stated less met", promised, gaps, most=shortfall)


@kept
def depth_rows(case: Real, draws: int, curves: Curves) -> list[dict]:
    """From pilots of 40 with a tenth of their reads, what would all of them gain?"""
    cohort, random = dataset_of(case), generator(derive_key(0, "depth", str(case)))
    size = max(size for size in true_curve(case) if size <= 120)
    thinned = subset(cohort, slice(None), random.binomial(cohort.counts.astype(np.int64), 0.1))
    # Both depths get the same studies.
    shallow, deep = (resampled_errors(c, size, 30, generator(1)).mean(0) for c in (thinned, cohort))
    found = []
    for turn in range(draws if size >= 60 else 0):
        pilot = subset(thinned, draw_rows(cohort, 40, random))
        if _gets_advice(pilot):
            reads = [round(times * np.mean(pilot.facts.library_sizes)) for times in (1, 10)]
            forecast = Forecast(pilot, {"samples": size, "reads": reads}, turn, 30, curves)
            before, after = forecast.values.mean(axis=0)
            found += [
                {"unit": str(case), "pipeline": pipeline, "weight": 1}
                | {"gain": shallow[p] - deep[p], "forecast": before[p] - after[p]}
                | {"miss": abs(after[p] - deep[p])}
                for p, pipeline in enumerate(PIPELINES)
            ]
    return found


def depth(cases: list[Real], draws: int, left_out: LeftOut) -> None:
    table = pd.DataFrame([r for c in cases for r in depth_rows(c, draws, left_out(c.cohort))])
    print_table("The gain from ten times the reads", means(table, ["unit"], ["gain", "forecast"]))
    found = []
    for pipeline, rows in table.groupby("pipeline", sort=False):
        misses = (rows.forecast - rows.gain).abs()
        found.append(criterion(f"{pipeline}: miss of the gain", rows, misses, most=0.03))
        found.append(criterion(f"{pipeline}: miss at full depth", rows, rows.miss, most=0.05))
    print_table("Pilots of 40, thinned tenfold", found)


def simulated_studies(draws: int, left_out: LeftOut) -> None:
    """Every pilot of 40 counts here. The flat forecast is its own cross-validated error."""
    forecasts, advised = [], []
    for case in SIMULATED:
        curve, random = true_curve(case), generator(derive_key(0, "simulated", str(case)))
        now, later = (curve[size].mean(axis=0) for size in (40, max(curve)))
        for turn in range(draws):
            rows = draw_rows(dataset_of(case), 40, random)
            pilot = subset(dataset_of(case), rows)
            forecast = forecast_of(case, rows, left_out(case.cohort))
            flat = resampled_errors(pilot, 36, 30, random, case.others).mean(axis=0)
            about = {"family": str(case), "unit": f"{case} {turn}", "weight": 1}
            for p, pipeline in enumerate([*PIPELINES, "LDA on 40", "LDA on 10"]):
                forecasts.append(
                    about
                    | {"pipeline": pipeline, "steep": now[p] - later[p] >= STEEP}
                    | scored(*forecast.summary(len(curve) - 1, p), later[p])
                    | named("flat", scored(flat[p], *_wilson(flat[p], 40), later[p]))
                )
            met = [each["met"] for each in promises(forecast, curve, _DEFAULTS)]
            advised += [about | {"met": np.mean(met)}] if met and _gets_advice(pilot) else []
    table, designs = pd.DataFrame(forecasts), pd.DataFrame(advised)
    print_table("By family", means(table, ["family", "pipeline"], ["miss", "bias", "held"]))
    found = [criterion("recommended studies meet their target", designs, designs.met, least=0.7)]
    for pipeline, rows in table.groupby("pipeline", sort=False):
        steep = rows[rows.steep]
        scale = steep["flat miss"].mean()
        ratio = steep.miss.mean() / scale
        # The delta method: these have the ratio as their mean, and its standard error.
        ratios = ratio + (steep.miss - ratio * steep["flat miss"]) / scale
        gains = rows.score - rows["flat score"]
        found += [
            criterion(f"{pipeline}: miss over the flat one's, if steep", steep, ratios, most=0.5),
            criterion(f"{pipeline}: range holds the truth", rows, rows.held, least=0.7),
            criterion(f"{pipeline}: score less the flat range's", rows, gains, most=0),
        ]
    print_table("Simulated families", found)


def false_hope(case: Real, left_out: LeftOut) -> None:
    cohort, random = dataset_of(case), generator(derive_key(0, "shuffles"))
    labels = [random.permutation(cohort.facts.labels) for _ in range(100)]
    shuffled = [subset(cohort, slice(None), labels=each) for each in labels]
    rows = pd.DataFrame({"unit": range(100), "weight": 1, "claim": map(_gets_advice, shuffled)})
    curves = left_out(case.cohort)
    errors = [
        Forecast(shuffled[s], {"samples": 200}, s, 30, curves).summary()[0] for s in range(20)
    ]
    found = [
        criterion("signal claimed", rows, rows.claim, most=0.1),
        criterion("forecast at 200 samples", rows[:20], np.array(errors)),
        criterion("signal claimed in the real labels", rows[:1], _gets_advice(cohort), least=1),
    ]
    print_table(f"Shuffled labels of {case}", found)


def signals(pilots: list[AdvisedPilot]) -> None:
    found = Counter(pilot.samples for pilot in pilots if pilot.turn < _SIGNAL_DRAWS)
    rows = [
        {"pilot": size, "found": found[size], "by the first release": earlier}
        for size, earlier in _FIRST_RELEASE_SIGNALS.items()
    ]
    print_table(f"Real signals in each task's first {_SIGNAL_DRAWS} pilots", rows)


def _gets_advice(pilot: Dataset) -> bool:
    return Signal.of(pilot.counts, cohort_of(pilot.facts)).p <= SIGNAL_LEVEL


def _wilson(error: float, samples: int) -> tuple[float, float]:
    pull = _Z_80**2 / samples
    half = np.sqrt(pull * (error * (1 - error) + pull / 4))
    return (error + pull / 2 - half) / (1 + pull), (error + pull / 2 + half) / (1 + pull)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public cohorts")
    parser.add_argument("--pilots", type=int, default=6, help="drawn for each task and size")
    parser.add_argument(
        "--only", choices=["real", "signals", "depth", "simulated", "shuffled", "classes"]
    )
    options = parser.parse_args()
    cases = real_cases(options.data)
    pilots = pilots_of([*cases, *SIMULATED])

    @cache
    def left_out(cohort: str) -> Curves:
        return fit_curves([pilot for pilot in pilots if pilot.case.cohort != cohort])

    real = [p for p in pilots if isinstance(p.case, Real) and p.samples in LIMITS]
    several = [Real(task, options.data) for task in TASKS_OF_SEVERAL_CLASSES]
    parts = {
        "real": lambda: real_studies(real, options.pilots, left_out),
        "signals": lambda: signals(real),
        "depth": lambda: depth(cases, -(-options.pilots // 6), left_out),
        "simulated": lambda: simulated_studies(options.pilots, left_out),
        "shuffled": lambda: false_hope(next(c for c in cases if c.cohort == "cervix"), left_out),
        "classes": lambda: several_classes(several, options.pilots, left_out),
    }
    for part in [options.only] if options.only else parts:
        parts[part]()


if __name__ == "__main__":
    main()
