"""Scoring a model on new samples whose classes are known."""

from typing import NamedTuple

import numpy as np

from seqplan_service.classifying.types import ValidationResult
from seqplan_service.datasets.refusal import listed, refusal
from seqplan_service.datasets.upload import Upload
from seqplan_service.datasets.values import check_distinct
from seqplan_workers.arrays import Indices, Labels, as_labels
from seqplan_workers.dataset import column_name
from seqplan_workers.trained.alignment import Alignment
from seqplan_workers.trained.applying import Classified
from seqplan_workers.trained.model_file import ModelFile
from seqplan_workers.trained.normalisation import mean_shares
from seqplan_workers.trained.scoring import Scoring


class Truth(NamedTuple):
    """The samples whose label is one of the model's classes."""

    column: str
    rows: Indices
    labels: Labels


def label_among(sheet: dict[str, list[str]], classes: list[str]) -> str | None:
    """Return the one column that names the model's classes, if any does."""
    naming = [name for name in sheet if max(_numbers(sheet[name], classes)) >= 0]
    if len(naming) > 1:
        message = f"say which column holds the true classes. Choose one of: {listed(naming)}."
        raise refusal("label", message, "label")
    return naming[0] if naming else None


def truth_of(model: ModelFile, upload: Upload, label: str) -> Truth:
    if not upload.sheet:
        raise refusal("label", f"there is no column {label!r}: give a sample sheet", "sheet")
    column = column_name(list(upload.sheet), label, "label")
    numbers = np.array(_numbers(upload.sheet[column], model.classes))
    if not len(rows := np.flatnonzero(numbers >= 0)):
        message = (
            f"column {column!r} has none of the model's classes, which are "
            f"{listed(model.classes, 20)}. It has: {listed(dict.fromkeys(upload.sheet[column]))}."
        )
        raise refusal("label", message)
    check_distinct(upload.counts[rows], [upload.sample_names[row] for row in rows])
    return Truth(column, rows, as_labels(numbers[rows]))


def validated(model: ModelFile, found: Classified, truth: Truth) -> ValidationResult:
    rows, names = truth.rows, model.classes
    scoring = Scoring(truth.labels, found.classes[rows], found.probabilities[rows], model.priors)
    metrics, by_class = scoring.overall(), {}
    if len(names) == 2:
        metrics = scoring.of_class(1) | metrics | scoring.calibration()
    else:
        by_class = {name: scoring.of_class(label) for label, name in enumerate(names)}
    return ValidationResult(
        label=truth.column,
        classes=dict(zip(names, scoring.confusion.sum(axis=1).tolist(), strict=True)),
        left_out=len(found.classes) - len(rows),
        confusion=scoring.confusion.tolist(),
        metrics=metrics,
        by_class=by_class,
    )


def are_training_samples(
    model: ModelFile, alignment: Alignment, upload: Upload, truth: Truth
) -> bool:
    """The file knows no single sample, but the very same ones have the very same averages."""
    if len(truth.rows) != sum(model.training_samples):
        return False
    shares = mean_shares(alignment.counts(upload.counts[truth.rows]))
    return bool(np.allclose(shares, model.normalisation.shares, rtol=1e-3, atol=0))


def _numbers(cells: list[str], classes: list[str]) -> list[int]:
    """Each cell's class, whatever its letter case, or -1."""
    exact = {name: number for number, name in enumerate(classes)}
    folded = {name.casefold(): number for name, number in exact.items()}
    return [exact.get(cell, folded.get(cell.casefold(), -1)) for cell in cells]
