"""Every table of a job, by the name of its file. All of them work on partial results."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from seqplan_service.tables.confusion import class_table, confusion_table
from seqplan_service.tables.densities import density_frames, density_table
from seqplan_service.tables.differences import difference_table
from seqplan_service.tables.genes import gene_frames, gene_table
from seqplan_service.tables.notes import note_table
from seqplan_service.tables.predictions import prediction_frames, prediction_table
from seqplan_service.tables.ranks import rank_table
from seqplan_service.tables.recovery import recovery_table
from seqplan_service.tables.rows import table
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.subgroups import subgroup_table
from seqplan_service.tables.summary import summary_table
from seqplan_workers.outcomes import Status

TABLES: dict[str, Callable[[JobResults], pd.DataFrame]] = {
    "summary": summary_table,
    "confusion": confusion_table,
    "classes": class_table,
    "recovery": recovery_table,
    "densities": density_table,
    "ranks": rank_table,
    "differences": difference_table,
    "notes": note_table,
    "genes": gene_table,
    "predictions": prediction_table,
    "subgroups": subgroup_table,
}

_ROWS_PER_FRAME = 100_000
_HAVE_A_ROW_FOR = {
    "summary": (Status.OK, Status.FAILED, Status.UNDEFINED),
    "densities": (Status.OK,),
    "differences": (Status.OK,),
}


def table_frames(results: JobResults, name: str) -> Iterator[pd.DataFrame]:
    """Yield one of `TABLES`, or `replicates`, in at least one piece, each small enough to hold."""
    pieces = {
        "replicates": replicate_frames,
        "densities": density_frames,
        "genes": gene_frames,
        "predictions": prediction_frames,
    }
    frames = pieces[name](results) if name in pieces else iter(())
    first = next(frames, None)
    yield TABLES[name](results) if first is None else first
    yield from frames


def tables_with_rows(results: JobResults) -> list[str]:
    """Name those of `TABLES` that are not empty. The statuses answer for the costly ones."""

    def has_rows(name: str) -> bool:
        if name not in _HAVE_A_ROW_FOR:
            return any(map(len, table_frames(results, name)))
        arrays = map(results.status, results.study.metrics)
        return any(np.any(each == code.value) for each in arrays for code in _HAVE_A_ROW_FOR[name])

    return list(filter(has_rows, TABLES))


def replicate_frames(results: JobResults) -> Iterator[pd.DataFrame]:
    """Yield every finished value in pieces, metric by metric. There is always a first piece."""
    words = np.array([status.name.lower() for status in Status], dtype=object)
    for metric in results.study.metrics:
        values = np.moveaxis(results.values(metric), 0, -1)
        status = np.moveaxis(results.status(metric), 0, -1)
        finished = np.flatnonzero(
            (status != Status.PENDING.value) & (status != Status.SKIPPED.value)
        )
        least = 1 if metric == results.study.metrics[0] else 0
        for start in range(0, max(len(finished), least), _ROWS_PER_FRAME):
            cells = np.unravel_index(finished[start : start + _ROWS_PER_FRAME], status.shape)
            columns = {
                "replicate": cells[2],
                "metric": np.array([metric], dtype=object).repeat(len(cells[2])),
                "value": values[cells],
                "status": words[status[cells]],
            }
            yield table(results.study, cells[0], cells[1], columns)
