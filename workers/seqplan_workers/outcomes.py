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
    # × sample of the dataset; float32: the probability of class 1 (0 or 1 if no metric needs
    # more), NaN unless the sample was held out. It stops at `Study.predicted_replicates`.
    predictions: Array

    @classmethod
    def pending(
        cls,
        cells: tuple[int, int, int],
        metrics: int,
        tracked_features: int,
        predicted_replicates: int = 0,
        predicted_samples: int = 0,
    ) -> Self:
        predicted = (min(cells[0], predicted_replicates), *cells[1:], predicted_samples)
        return cls(
            values=np.full((*cells, metrics), np.nan),
            status=np.full((*cells, metrics), Status.PENDING, dtype=np.int8),
            recovered=np.full(cells, -1, dtype=np.int32),
            chosen=np.full((*cells, tracked_features), -1, dtype=np.int32),
            notes=np.full(cells, "", dtype=object),
            predictions=np.full(predicted, np.nan, dtype=np.float32),
        )
