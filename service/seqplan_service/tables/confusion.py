"""Which classes are taken for which, and how well each is told from the rest."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from seqplan_service.tables.memoize import memoized
from seqplan_service.tables.parts import model_of
from seqplan_service.tables.rows import table, table_of_records
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.statistics import moments, ratio
from seqplan_workers.arrays import Array
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.metrics.decisions import by_class
from seqplan_workers.models.base import Shape

CLASS_METRICS = ("sensitivity", "specificity", "ppv")
_CONFUSION_COLUMNS = ["label", "called", "count", "share"]


class ClassValue(NamedTuple):
    """One metric of one class against the rest, as in the summary."""

    label: str
    metric: str
    replicates: int
    mean: float
    se: float
    low: float
    high: float


@memoized
def _totals(results: JobResults) -> Array:
    return results.confusion().sum(axis=0, dtype=np.int64)


def confusion_counts(results: JobResults, scenario: int) -> Array:
    """Pipeline × true × called, over all replicates. Empty for a job that kept none."""
    classes = results.study.scenarios[scenario].shape.classes
    return _totals(results)[scenario, :, :classes, :classes]


def shares_of(counts: Array) -> Array:
    """Of each true class."""
    return ratio(counts, counts.sum(axis=-1, keepdims=True))


def confusion_table(results: JobResults) -> pd.DataFrame:
    study, totals = results.study, _totals(results)
    names = np.full((len(totals), study.classes), "", dtype=object)
    for row, scenario in zip(names, study.scenarios, strict=True):
        row[: scenario.shape.classes] = study.class_names(scenario)
    exists = (names != "")[:, None, None, : study.confusion_size]
    scenarios, pipelines, true, called = cells = np.nonzero(
        totals.any(axis=-1, keepdims=True) & exists
    )
    values = [names[scenarios, true], names[scenarios, called], totals[cells]]
    columns = zip(_CONFUSION_COLUMNS, [*values, shares_of(totals)[cells]], strict=True)
    return table(study, scenarios, pipelines, dict(columns))


@memoized
def class_values(results: JobResults, scenario: int, pipeline: int) -> list[ClassValue]:
    return _class_values(results, scenario, results.confusion()[:, scenario, pipeline])


def class_table(results: JobResults) -> pd.DataFrame:
    """With two classes it is empty, since the summary has these metrics."""
    study, records = results.study, []
    if study.classes > 2:
        confusion = results.confusion()
        records = [
            (scenario, pipeline, *value)
            for scenario, pipeline in np.argwhere(confusion.any(axis=(0, 3, 4))).tolist()
            for value in _class_values(results, scenario, confusion[:, scenario, pipeline])
        ]
    frame = table_of_records(study, records, ClassValue._fields)
    return frame if study.datasets else frame.drop(columns=["low", "high"])


def _class_values(results: JobResults, place: int, confusion: Array) -> list[ClassValue]:
    scenario = results.study.scenarios[place]
    classes, model = scenario.shape.classes, results.study.datasets and model_of(scenario)
    by_metric = by_class(confusion[confusion.any(axis=(1, 2)), :classes, :classes])
    spreads = {metric: moments(values) for metric, values in by_metric.items()}
    found = []
    for label, name in enumerate(results.study.class_names(scenario)):
        shape = _against_the_rest(scenario.shape, label)
        for metric, values in by_metric.items():
            size, mean, _, se = (each[label] for each in spreads[metric])
            ends = model and model.uncertainty(values[:, label], metric, shape)
            found.append(ClassValue(name, metric, size, mean, se, *(ends or (np.nan, np.nan))))
    return found


def _against_the_rest(shape: Shape, label: int) -> Shape:
    def merged(sizes: ClassSizes | None) -> ClassSizes | None:
        return sizes and (sum(sizes) - sizes[label], sizes[label])

    sizes = {name: merged(getattr(shape, name)) for name in ("training", "test", "class_donors")}
    return shape.model_copy(update=sizes)
