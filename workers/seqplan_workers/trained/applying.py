"""Classifying new samples with a model. A sample's results depend on no other sample."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices, Labels, Mask, as_labels
from seqplan_workers.classifiers.odds import against_class_0, probabilities_from
from seqplan_workers.engine.predicting import PIECE_VALUES
from seqplan_workers.trained.alignment import Alignment
from seqplan_workers.trained.likeness import Distances, Yardstick, shared_shift
from seqplan_workers.trained.model_file import ModelFile

# From samples × the normalisation's genes, to the probabilities as samples × classes.
Classify = Callable[[Floats], Floats]

SHIFT_LIMIT = 0.6  # of a cohort, as a multiple of a sample's usual distance
_FEWEST_FOR_A_SHIFT = 5


@dataclass(frozen=True)
class Classified:
    """Each array has a row for each sample."""

    probabilities: Floats
    classes: Labels
    reads: Floats  # in the normalisation's genes
    distances: Floats
    is_shallow: Mask
    is_unlike: Mask
    shift: float | None  # that the samples share; None if they are too few to tell


def classified(
    model: ModelFile, alignment: Alignment, table: Array, classify: Classify
) -> Classified:
    yardstick, step = Yardstick(model.profile), PIECE_VALUES // len(model.profile.sds) + 1
    pieces, sums = [], np.zeros(len(model.profile.sds))
    for start in range(0, len(table), step):
        counts = alignment.counts(table[start : start + step])
        distances = yardstick.distances(counts)
        pieces.append((classify(counts), counts.sum(axis=1), distances.of_samples))
        sums += distances.sums
    probabilities, reads, of_samples = map(np.concatenate, zip(*pieces, strict=True))
    shift = shared_shift(Distances(of_samples, sums), float(np.mean(model.training_samples)))
    threshold = model.threshold
    called = probabilities[:, 1] > threshold.value if threshold else probabilities.argmax(axis=1)
    return Classified(
        probabilities=probabilities,
        classes=as_labels(called),
        reads=reads,
        distances=of_samples,
        is_shallow=reads < model.profile.least_reads,
        is_unlike=of_samples > model.profile.distance_limit,
        shift=shift if len(table) >= _FEWEST_FOR_A_SHIFT else None,
    )


def by_weights(model: ModelFile, chosen: Indices) -> Classify:
    """`chosen` are the places of the model's genes among the normalisation's."""
    assert model.calibration
    weights, intercepts = np.array(model.weights), np.array(model.intercepts)
    slopes, shifts = np.array(model.calibration.slopes), np.array(model.calibration.shifts)

    def classify(counts: Floats) -> Floats:
        scores = _product(model.normalisation.apply(counts, chosen), weights) + intercepts
        return probabilities_from(against_class_0(_product(scores, slopes) + shifts))

    return classify


def _product(rows: Floats, matrix: Floats) -> Floats:
    """`rows @ matrix`, but BLAS would round a row differently in other company."""
    rows = np.ascontiguousarray(rows)
    return np.column_stack([(rows * column).sum(axis=1) for column in matrix.T])
