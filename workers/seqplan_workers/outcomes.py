"""What a bundle gives back."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from seqplan_workers.arrays import Array, Floats


class Status(IntEnum):
    """The state of one value. These numbers are stored, so they never change."""

    PENDING = 0
    OK = 1
    FAILED = 2  # the fit failed; the replicate's notes give the reason
    UNDEFINED = 3  # the metric has no value for these predictions
    SKIPPED = 4  # the pipeline cannot run on this scenario


@dataclass(frozen=True)
class Outcomes:
    """Every array starts with the dimensions replicate × scenario × pipeline."""

    values: Floats  # × metric; NaN unless the status is OK
    status: Array  # × metric; int8 `Status`
    recovered: Array  # int32: true markers among the chosen genes, or -1 where that has no meaning
    chosen: Array  # × `Study.tracked_features`; int32 gene indices of a dataset, padded with -1
    # str objects: "" or a JSON object of kind to text. The kinds are "failure", "fallback",
    # "tuned" (the settings chosen) and a model's own.
    notes: Array
    # × `Study.predicted_shape`; float32: each sample's probabilities (0 or 1 if no metric needs
    # more), NaN unless it was held out. It stops at `Study.predicted_replicates`.
    predictions: Array
    confusion: Array  # × true class × called class; int32 test samples, all 0 without a fit

    @classmethod
    def pending(
        cls,
        cells: tuple[int, int, int],
        metrics: int,
        tracked_features: int,
        predicted_replicates: int = 0,
        predicted_shape: tuple[int, ...] = (0,),
        confusion_size: int = 0,
    ) -> Self:
        predicted = (min(cells[0], predicted_replicates), *cells[1:], *predicted_shape)
        return cls(
            values=np.full((*cells, metrics), np.nan),
            status=np.full((*cells, metrics), Status.PENDING, dtype=np.int8),
            recovered=np.full(cells, -1, dtype=np.int32),
            chosen=np.full((*cells, tracked_features), -1, dtype=np.int32),
            notes=np.full(cells, "", dtype=object),
            predictions=np.full(predicted, np.nan, dtype=np.float32),
            confusion=np.zeros((*cells, confusion_size, confusion_size), dtype=np.int32),
        )


def all_probabilities(predictions: Array, classes: int) -> Array:
    """Give the stored predictions of a study of so many classes a last dimension of class."""
    return np.stack([1 - predictions, predictions], axis=-1) if classes == 2 else predictions
