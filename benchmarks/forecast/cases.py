"""The problems that the forecast is fitted to and tested on: their true curves, and pilots."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from joblib import Memory

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.dataset import Dataset
from seqplan_workers.models.chance import SIGNAL_LEVEL, Signal, detected_genes
from seqplan_workers.models.pilot.held_out import HeldOutErrors
from seqplan_workers.models.pilot.real_curves import Curves
from seqplan_workers.models.resample.cohort import cohort_of
from seqplan_workers.numerics.keys import derive_key, generator
from support.forecasts import Forecast, draw_rows, resampled_errors
from support.tasks import TASKS, Task
from support.truths import FAMILIES, simulated, subset

# Costly steps are kept in this folder, if it is named. Empty it when the product changes.
kept = Memory(os.environ.get("SEQPLAN_BACKTEST_CACHE"), verbose=0).cache

_CLASS_SIZES = (6, 12, 20, 30, 40, 60, 80, 120)
_REPLICATES = 50
_MOST_TRAINED_SHARE = 0.8  # of the smallest class
_WIDE = 5000  # genes: such a table gives fewer pilots, each of which counts for more
_WIDE_WEIGHT = 3


@dataclass(frozen=True)
class Real:
    task: Task
    folder: Path
    others = ()  # pipelines besides the defaults

    def __str__(self) -> str:
        return str(self.task)

    @property
    def cohort(self) -> str:
        return self.task.cohort

    def dataset(self) -> Dataset:
        return self.task.dataset(self.folder)


@dataclass(frozen=True)
class Simulated:
    """A family that the model does not fit. LDA shows how it does on pipelines it never saw."""

    cohort: str
    others = (
        {
            "selection": "t-test",
            "features": [40, 10],
            "classifier": {"name": "lda", "shrinkage": 0.5},
        },
    )

    def __str__(self) -> str:
        return self.cohort

    def dataset(self) -> Dataset:
        return simulated(FAMILIES[self.cohort], derive_key(0, self.cohort))


Case = Real | Simulated
LeftOut = Callable[[str], Curves]  # the constants, as fitted without a cohort
SIMULATED = [Simulated(family) for family in FAMILIES]


def real_cases(folder: Path) -> list[Real]:
    return [Real(task, folder) for task in TASKS]


@lru_cache(1)
def dataset_of(case: Case) -> Dataset:
    return case.dataset()


@kept
def true_curve(case: Case) -> dict[int, Floats]:
    """By size, study × pipeline: the error on all the cohort's other samples."""
    dataset, random = dataset_of(case), generator(derive_key(0, "truth", str(case)))
    available = np.bincount(dataset.facts.labels)
    most = min(int(_MOST_TRAINED_SHARE * min(available)), _CLASS_SIZES[-1])
    sizes = [len(available) * size for size in _CLASS_SIZES if size < 0.9 * most]
    sizes.append(len(available) * most)
    studies = 60 if dataset.counts.size < 10**6 else 30
    return {size: resampled_errors(dataset, size, studies, random, case.others) for size in sizes}


@dataclass(frozen=True)
class AdvisedPilot:
    """A pilot that passes the test against chance."""

    case: Case
    turn: int  # among all that were drawn
    rows: Indices
    seen: HeldOutErrors
    weight: int

    @property
    def samples(self) -> int:
        return len(self.rows)

    def dataset(self) -> Dataset:
        return subset(dataset_of(self.case), self.rows)


@kept
def advised_pilots(case: Case, samples: int, draws: int) -> list[AdvisedPilot]:
    """Draw balanced pilots, where the cohort has room for a study half as large again."""
    if max(true_curve(case)) < 1.5 * samples:
        return []
    dataset, found = dataset_of(case), []
    weight = _WIDE_WEIGHT if dataset.facts.genes > _WIDE else 1
    for turn in range(0, draws, weight):
        random = generator(derive_key(0, "pilot", str(case), samples, turn))
        rows = draw_rows(dataset, samples, random)
        pilot = subset(dataset, rows)
        cohort = cohort_of(pilot.facts)
        if Signal.of(pilot.counts, cohort).p <= SIGNAL_LEVEL:
            counts = pilot.counts[:, detected_genes(pilot.counts, cohort)].astype(np.float64)
            seen = HeldOutErrors.of(counts, cohort, random)
            found.append(AdvisedPilot(case, turn, rows, seen, weight))
    return found


@kept
def forecast_of(case: Case, rows: Indices, curves: Curves, least: int = 0) -> Forecast:
    """Forecast the sizes of the true curve, from `least` up."""
    sizes = [size for size in true_curve(case) if size >= least]
    pilot, seed = subset(dataset_of(case), rows), derive_key(0, str(rows)) % 10**9
    return Forecast(pilot, {"samples": sizes}, seed, _REPLICATES, curves, case.others)
