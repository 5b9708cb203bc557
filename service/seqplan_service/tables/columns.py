"""The values that a column of a job's tables can hold, whether or not a row has them yet."""

from collections.abc import Callable, Hashable, Iterable

import pandas as pd

from seqplan_service.tables.confusion import CLASS_METRICS
from seqplan_service.tables.rows import class_names, field_columns, scenario_columns
from seqplan_service.tables.source import JobResults
from seqplan_workers.outcomes import Status


def possible_values(results: JobResults, column: str) -> list[Hashable] | None:
    """Return None where only the run can tell, as for means and notes. An empty cell is None."""
    values = _values(results, column)
    return None if values is None else list(dict.fromkeys(values))


def _values(results: JobResults, column: str) -> Iterable[Hashable] | None:
    study = results.study
    settings = field_columns(study.scenarios) | field_columns(study.pipelines)
    if (values := (settings | scenario_columns(study)).get(column)) is not None:
        return [None if pd.isna(value) else value for value in values.tolist()]
    named: dict[str, Callable[[], Iterable[Hashable]]] = {
        "scenario": lambda: range(len(study.scenarios)),
        "pipeline": lambda: range(len(study.pipelines)),
        "best_pipeline": lambda: range(len(study.pipelines)),
        "metric": lambda: (*study.metrics, *(CLASS_METRICS if study.classes > 2 else ())),
        "status": lambda: (status.name.lower() for status in Status),
        "gene": lambda: (gene for each in study.datasets for gene in results.gene_names(each)),
        "sample": lambda: (name for facts in study.datasets.values() for name in facts.samples),
        "label": lambda: class_names(study),
        "called": lambda: class_names(study),
    }
    return named[column]() if column in named else None
