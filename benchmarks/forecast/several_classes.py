"""The back-test on tasks of three to five classes, from pilots of 12 samples a class."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.forecast.cases import (
    LeftOut,
    Real,
    advised_pilots,
    dataset_of,
    forecast_of,
    kept,
    true_curve,
)
from benchmarks.forecast.scores import criterion, means, named, scored
from benchmarks.tables import print_table
from seqplan_workers.arrays import Floats
from seqplan_workers.numerics.keys import derive_key, generator
from support.forecasts import PIPELINES, resampled_confusions

_PER_CLASS = 12
_STUDIES = 30


def several_classes(cases: list[Real], draws: int, left_out: LeftOut) -> None:
    table = pd.DataFrame([row for case in cases for row in _rows(case, draws, left_out)])
    columns = ["truth", "miss", "bias", "held", "worst truth", "worst bias", "worst held", "pair"]
    print_table("By task, over the three pipelines", means(table, ["unit"], columns))
    found = []
    for pipeline, rows in table.groupby("pipeline", sort=False):
        found += [
            criterion(f"{pipeline}: miss", rows, rows.miss, most=0.07),
            criterion(f"{pipeline}: bias", rows, rows.bias, least=-0.02),
            criterion(f"{pipeline}: range holds the truth", rows, rows.held, least=0.7),
            criterion(f"{pipeline}: width", rows, rows.width),
            *(
                criterion(f"{pipeline}: worst sensitivity's {name}", rows, rows[f"worst {name}"])
                for name in ("miss", "bias", "held")
            ),
            criterion(f"{pipeline}: names the most confused pair", rows, rows.pair),
        ]
    print_table(f"Pilots of {_PER_CLASS} a class that get advice", found)


def _rows(case: Real, draws: int, left_out: LeftOut) -> Iterator[dict]:
    curve = true_curve(case)
    confusions = true_confusions(case, max(curve))
    worst = np.diagonal(confusions, axis1=2, axis2=3).min(axis=2).mean(axis=0)
    for pilot in advised_pilots(case, _PER_CLASS * len(case.task.classes), draws):
        forecast = forecast_of(case, pilot.rows, left_out(case.cohort), max(curve))
        for place, pipeline in enumerate(PIPELINES):
            truth = curve[max(curve)][:, place].mean()
            row = {"unit": str(case), "weight": pilot.weight, "pipeline": pipeline, "truth": truth}
            row |= scored(*forecast.summary(0, place), truth)
            sensitivity = scored(*forecast.worst_sensitivity(0, place), worst[place])
            row |= named("worst", sensitivity | {"truth": worst[place]})
            pairs = map(_most_confused, (forecast.confusion[:, 0, place], confusions[:, place]))
            yield row | {"pair": float(len(set(pairs)) == 1)}


@kept
def true_confusions(case: Real, size: int) -> Floats:
    random = generator(derive_key(0, "confusion", str(case)))
    return resampled_confusions(dataset_of(case), size, _STUDIES, random)


def _most_confused(confusions: Floats) -> int:
    mean = confusions.mean(axis=0)
    return int(np.triu(mean + mean.T, 1).argmax())
