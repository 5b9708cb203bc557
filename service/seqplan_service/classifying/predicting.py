"""Putting a lab's new files through a model, and deciding what the lab must be told."""

from collections import Counter

import numpy as np

from seqplan_service.cautions import Caution
from seqplan_service.classifying.types import Flag, PredictedSample, PredictionFindings
from seqplan_service.classifying.validation import (
    Truth,
    are_training_samples,
    label_among,
    truth_of,
    validated,
)
from seqplan_service.datasets.donors import donor_column
from seqplan_service.datasets.refusal import refusal
from seqplan_service.datasets.upload import Upload
from seqplan_workers.dataset import is_blank
from seqplan_workers.errors import FitError
from seqplan_workers.models.chance import SIGNAL_LEVEL
from seqplan_workers.trained.alignment import Alignment
from seqplan_workers.trained.applying import (
    SHIFT_LIMIT,
    Classified,
    Classify,
    by_weights,
    classified,
)
from seqplan_workers.trained.model_file import ModelFile


def predicted(
    model: ModelFile, upload: Upload, label: str | None, has_sheet: bool, classify: Classify | None
) -> PredictionFindings:
    """A model that has no weights comes with the way to `classify`."""
    alignment = Alignment(model, upload.gene_names)
    label = label or (label_among(upload.sheet, model.classes) if has_sheet else None)
    truth = None if label is None else truth_of(model, upload, label)
    try:
        found = classified(
            model, alignment, upload.counts, classify or by_weights(model, alignment.chosen)
        )
    except FitError as failure:
        raise refusal("counts", f"the model cannot classify these samples: {failure}") from None
    samples = _samples(model, upload, found, truth)
    sizes = np.bincount(found.classes, minlength=len(model.classes)).tolist()
    ignored = f"{alignment.ignored:,} genes that the model does not know were ignored."
    return PredictionFindings(
        model=model.facts,
        genes=len(model.genes),
        called=dict(zip(model.classes, sizes, strict=True)),
        samples=samples,
        shift=found.shift,
        validation=truth and validated(model, found, truth),
        notes=upload.notes + [ignored] * bool(alignment.ignored),
        cautions=[
            *_of_validation(model, alignment, upload, truth, has_sheet),
            *_of_likeness(model, samples, found.shift),
            *_of_model(model, alignment),
        ],
    )


def _samples(
    model: ModelFile, upload: Upload, found: Classified, truth: Truth | None
) -> list[PredictedSample]:
    flags: dict[Flag, np.ndarray] = {"shallow": found.is_shallow, "unlike": found.is_unlike}
    labels = list(upload.sheet[truth.column]) if truth else []
    for row, label in zip(truth.rows, truth.labels, strict=True) if truth else ():
        labels[row] = model.classes[label]
    return [
        PredictedSample(
            sample=name,
            called=model.classes[found.classes[row]],
            probabilities=found.probabilities[row].tolist(),
            flags=[flag for flag in flags if flags[flag][row]],
            reads=round(found.reads[row]),
            distance=round(found.distances[row], 2),
            label=labels[row] if truth else None,
        )
        for row, name in enumerate(upload.sample_names)
    ]


def _of_likeness(
    model: ModelFile, samples: list[PredictedSample], shift: float | None
) -> list[Caution]:
    cautions = []
    if shift is not None and shift > SHIFT_LIMIT:
        cautions.append(Caution(code="cohort_unlike", values={"shift": shift}))
    limits = {"shallow": model.profile.least_reads, "unlike": model.profile.distance_limit}
    for flag, limit in limits.items():
        if names := [each.sample for each in samples if flag in each.flags]:
            values = {"samples": names, "limit": limit}
            cautions.append(Caution(code=f"{flag}_samples", values=values))
    return cautions


def _of_model(model: ModelFile, alignment: Alignment) -> list[Caution]:
    cautions = []
    if alignment.missing:
        values = {
            "genes": alignment.missing,
            "influence": alignment.missing_influence,
            "reads": alignment.missing_reads,
        }
        cautions.append(Caution(code="genes_missing", values=values))
    if (p := model.estimate.chance_p) and p > SIGNAL_LEVEL:
        cautions.append(Caution(code="model_may_be_chance", values={"p": p}))
    return cautions


def _of_validation(
    model: ModelFile, alignment: Alignment, upload: Upload, truth: Truth | None, has_sheet: bool
) -> list[Caution]:
    if truth is None:
        return [Caution(code="not_validated", values={"classes": model.classes})] * has_sheet
    if are_training_samples(model, alignment, upload, truth):
        return [Caution(code="training_samples")]
    cautions = []
    unscored = np.delete(upload.sheet[truth.column], truth.rows).tolist()
    if unknown := Counter(cell for cell in unscored if not is_blank(cell)):
        values = {"labels": dict(unknown), "classes": model.classes}
        cautions.append(Caution(code="unknown_labels", values=values))
    others = {name: cells for name, cells in upload.sheet.items() if name != truth.column}
    column = donor_column({name: [others[name][row] for row in truth.rows] for name in others})
    return cautions + [Caution(code="donors_repeat", values={"column": column})] * bool(column)
