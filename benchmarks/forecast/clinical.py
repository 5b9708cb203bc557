"""Whether designs for a sensitivity and a specificity together meet both as often as stated.

    python -m benchmarks.forecast.clinical FOLDER_OF_COHORTS [--pilots N] [--narrow]

A pilot's design is the smallest size at which some default pipeline is likely enough to meet both.
Studies of that size are then drawn from the cohort, and tested on all of its other samples.
Those can be few, so the forecast's chance of meeting both on just so many is given as well.
"""

import argparse
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binom

from benchmarks.forecast.calibration import fit_curves, pilots_of
from benchmarks.forecast.cases import (
    SIMULATED,
    AdvisedPilot,
    Case,
    dataset_of,
    kept,
    real_cases,
    true_curve,
)
from benchmarks.forecast.scores import criterion, means
from benchmarks.tables import print_table
from seqplan_service.advice.clinical import PAIR, at_threshold, margins
from seqplan_workers.arrays import Floats
from seqplan_workers.classifiers.threshold import Targets
from seqplan_workers.dataset import Dataset
from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.engine.fitting import fit_all, numbered
from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.engine.predicting import predict_all
from seqplan_workers.metrics import METRICS
from seqplan_workers.metrics.sampling_noise import possible_pairs
from seqplan_workers.models import build_model
from seqplan_workers.models.base import Inputs
from seqplan_workers.models.pilot.real_curves import Curves
from seqplan_workers.numerics.keys import derive_key, generator
from seqplan_workers.samples import HeldSamples
from seqplan_workers.spec.advice import AdviceRequest
from seqplan_workers.spec.expand import expand
from seqplan_workers.study import Study
from support.forecasts import draw_rows

# From tight to loose. Each pilot is judged on the tightest of each kind that it gets a design for.
TARGETS = {
    "to rule out": [(0.95, 0.9), (0.9, 0.8), (0.85, 0.7), (0.8, 0.6), (0.75, 0.5)],
    "to rule in": [(0.9, 0.95), (0.8, 0.9), (0.7, 0.85), (0.6, 0.8), (0.5, 0.75)],
}
LIMIT = 0.08
_PILOTS = (12, 24, 40)
_PROBABILITY = AdviceRequest.model_fields["probability"].default
_GRID_REPLICATES, _FRESH_REPLICATES, _STUDIES = 30, 50, 40


def _study(dataset: Dataset, sizes: list[int], seed: int) -> Study:
    data = {"model": "pilot", "dataset": "pilot", "samples": sizes}
    return expand({"seed": seed, "data": data, "metrics": list(PAIR)}, lambda _: dataset.facts)


@kept
def designs_of(pilot: AdvisedPilot, curves: Curves) -> list[dict]:
    """As in advice, the grid suggests a design and fresh replicates give its chance."""
    dataset, sizes = pilot.dataset(), [*true_curve(pilot.case)]
    study = _study(dataset, sizes, derive_key(0, str(pilot.rows)) % 10**9)
    model, shape = build_model(study.scenarios[0].settings), study.scenarios[0].shape
    inputs = Inputs(prepared={model.preparation(): model.prepare(dataset, study.seed, curves)})
    grid = run_bundle(Bundle.of(study, range(len(sizes)), range(_GRID_REPLICATES)), inputs).values

    def chance(seen: Floats, targets: Targets) -> float:
        return float(np.mean(margins(seen, targets, shape.test, shape.model_error) >= 0))

    def guess(scenario: int, pipeline: int, targets: Targets) -> float:
        columns = zip(PAIR, grid[:, scenario, pipeline].T, strict=True)
        moved = [at_threshold(name, values, targets, shape.test) for name, values in columns]
        return chance(np.column_stack(moved), targets)

    def designs(targets: Targets) -> Iterator[dict]:
        aiming = study.model_copy(update={"targets": targets})
        fresh = range(_GRID_REPLICATES, _GRID_REPLICATES + _FRESH_REPLICATES)
        for scenario, size in enumerate(sizes):
            hope, best = max((guess(scenario, p, targets), p) for p in range(grid.shape[2]))
            if hope >= _PROBABILITY:
                seen = run_bundle(Bundle.of(aiming, [scenario], fresh, [best]), inputs).values
                if (stated := chance(seen[:, 0, 0], targets)) >= _PROBABILITY:
                    true = possible_pairs(seen[:, 0, 0], shape.test, shape.model_error)
                    design = {"targets": targets, "size": size, "pipeline": best}
                    yield design | {"stated": stated, "true": true}

    found = {
        kind: next((design for pair in ladder for design in designs(Targets(*pair))), None)
        for kind, ladder in TARGETS.items()
    }
    return [design | {"kind": kind} for kind, design in found.items() if design]


@kept
def real_studies(case: Case, size: int, pipeline: int, targets: Targets) -> Floats:
    """Study × its sensitivity and specificity on all the cohort's other samples."""
    cohort, random = dataset_of(case), generator(derive_key(0, "clinical", str(case), size))
    counts, labels = cohort.counts.astype(np.float64), np.array(cohort.facts.labels)
    settings = _study(cohort, [size], 0).pipelines[pipeline].settings
    recipe = numbered([PipelineSettings.model_validate(settings)])
    found = np.empty((_STUDIES, len(PAIR)))
    for key, row in enumerate(found):
        trains = np.isin(np.arange(len(labels)), draw_rows(cohort, size, random))
        training, test = (HeldSamples(counts[rows], labels[rows]) for rows in (trains, ~trains))
        (fit,) = fit_all(recipe, training, None, key, False, targets)
        row[:] = [METRICS[name].compute(predict_all([fit], test, False)[fit]) for name in PAIR]
    return found


def chance_on_the_rest(case: Case, design: dict) -> float:
    """By the forecast, that the cohort's other samples show both targets met."""
    tested = np.bincount(dataset_of(case).facts.labels)[::-1] - design["size"] // 2
    needed = np.ceil(np.round(tested * np.array(design["targets"]), 9))
    return float(binom.sf(needed - 1, tested, design["true"]).prod(axis=-1).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public cohorts")
    parser.add_argument("--pilots", type=int, default=2, help="drawn for each task and size")
    parser.add_argument("--narrow", action="store_true", help="leave out the slow, wide tables")
    options = parser.parse_args()
    pilots = pilots_of([*real_cases(options.data), *SIMULATED])

    @cache
    def left_out(cohort: str) -> Curves:
        return fit_curves([pilot for pilot in pilots if pilot.case.cohort != cohort])

    rows = []
    for pilot in pilots:
        case = pilot.case
        if case in SIMULATED or pilot.samples not in _PILOTS or pilot.turn >= options.pilots:
            continue
        if options.narrow and pilot.weight > 1:
            continue
        about = {"cohort": case.cohort, "unit": str(case), "pilot": pilot.samples}
        for design in designs_of(pilot, left_out(case.cohort)):
            studies = real_studies(case, design["size"], design["pipeline"], design["targets"])
            met = np.mean((studies >= design["targets"]).all(axis=1))
            scores = {"met": met, "on the rest": chance_on_the_rest(case, design)}
            rows.append(about | design | scores | {"weight": min(pilot.weight, options.pilots)})
    table = pd.DataFrame(rows)
    print_table("By cohort", means(table, ["cohort"], ["size", "stated", "on the rest", "met"]))
    groups = [("all designs", table), *table.groupby("kind"), *table.groupby("pilot")]
    found = [
        row
        for name, some in groups
        for row in (
            criterion(f"{name}: stated", some, some.stated),
            criterion(f"{name}: stated less met", some, some.stated - some.met, -LIMIT, LIMIT),
            criterion(f"{name}: the same, on the rest", some, some["on the rest"] - some.met),
        )
    ]
    print_table("Both targets, by their kind and by the pilot's size", found)


if __name__ == "__main__":
    main()
