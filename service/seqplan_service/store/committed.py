"""Reading a job's results from the two places where they may be: the store and the catalogue."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from seqplan_service.store.pieces import Piece
from seqplan_service.store.storage import Storage
from seqplan_workers.arrays import Array
from seqplan_workers.outcomes import Outcomes
from seqplan_workers.study import Study

# The stored name of each field of `Outcomes`, and the dimensions that it adds to the first three.
ARRAYS = {
    "values": ("value", ["metric"]),
    "status": ("status", ["metric"]),
    "recovered": ("recovered", []),
    "chosen": ("chosen", ["rank"]),
    "notes": ("notes", []),
    "confusion": ("confusion", ["true_class", "called_class"]),
}
PREDICTIONS = "probability"  # apart from those, since only the first replicates have it
_BLOCK_BYTES = 4 * 2**20
_MOST_BLOCK_REPLICATES = 4096


def bytes_per_result(study: Study) -> int:
    """Return the size, uncompressed, of one replicate of one pipeline on one scenario."""
    return 9 * len(study.metrics) + 4 * (study.tracked_features + study.confusion_size**2) + 12


def prediction_bytes(study: Study) -> int:
    """Return the size, uncompressed, of all the held-out predictions that a study keeps."""
    replicates = min(study.replicates, study.predicted_replicates)
    return 4 * replicates * study.active.size * math.prod(study.predicted_shape)


def block_length(study: Study) -> int:
    """Return how many replicates a chunk holds. Chunks span all scenarios and pipelines."""
    fitting = _BLOCK_BYTES // (study.active.size * bytes_per_result(study))
    return max(1, min(fitting, _MOST_BLOCK_REPLICATES))


@dataclass
class Committed:
    """For each scenario, the replicates that are done without a gap. No others ever show.

    The store only gains results, so a copy of this stays right while the job runs on.
    """

    storage: Storage
    path: str
    study: Study
    done: Array  # by scenario
    stored: Array  # by scenario: how many of those are in the store
    pieces: list[Piece]  # the rest, and any that lie past a gap
    has_notes: bool

    @property
    def replicates(self) -> int:
        return int(self.done.max())

    @property
    def predicted_replicates(self) -> int:
        return min(self.replicates, self.study.predicted_replicates)

    def blocks(self) -> Iterator[range]:
        length = block_length(self.study)
        for start in range(0, self.replicates, length):
            yield range(start, min(start + length, self.replicates))

    def read(self, field: str, rows: range | None = None, metric: int | None = None) -> Array:
        """Return a field of `Outcomes` for some replicates, and optionally for one metric."""
        rows = range(self.replicates) if rows is None else rows
        last: Any = ... if metric is None else metric
        study = self.study
        blank = Outcomes.pending(
            (1, 1, 1),
            len(study.metrics),
            study.tracked_features,
            confusion_size=study.confusion_size,
        )
        pending = getattr(blank, field)[0, 0, 0, last]
        found = np.empty((len(rows), *study.active.shape, *np.shape(pending)), pending.dtype)
        found[...] = pending
        if found.size == 0 or (field == "notes" and not self.has_notes):
            return found

        stop = min(rows.stop, int(self.stored.max()))
        if stop > rows.start:
            with self.storage.group(self.path) as group:
                array: Any = group[ARRAYS[field][0]]
                found[: stop - rows.start] = array[rows.start : stop, :, :, last]
        for piece in self.pieces:
            start, stop = max(piece.start, rows.start), min(piece.stop, rows.stop)
            if start < stop:
                held = getattr(piece.outcomes, field)[start - piece.start : stop - piece.start]
                found[start - rows.start : stop - rows.start, piece.scenarios] = held[:, :, :, last]
        found[np.arange(rows.start, rows.stop)[:, None] >= self.done] = pending
        return found

    def predictions(self, scenario: int, rows: range | None = None) -> Array:
        """Return one scenario's `Outcomes.predictions`: replicate × pipeline × the rest."""
        study = self.study
        rows = range(self.predicted_replicates) if rows is None else rows
        shape = (len(rows), len(study.pipelines), *study.predicted_shape)
        found = np.full(shape, np.nan, np.float32)
        stop = min(rows.stop, int(self.stored[scenario]))
        if stop > rows.start:
            with self.storage.group(self.path) as group:
                array: Any = group[PREDICTIONS]
                found[: stop - rows.start] = array[rows.start : stop, scenario]
        for piece in self.pieces:
            start, stop = max(piece.start, rows.start), min(piece.stop, rows.stop)
            if start < stop <= self.done[scenario] and scenario in piece.scenarios:
                held = piece.outcomes.predictions[:, piece.scenarios.tolist().index(scenario)]
                held = held[start - piece.start : stop - piece.start]
                found[start - rows.start : stop - rows.start] = held
        return found
