"""The helpers' tasks that make a model or apply one. They are written as those of `writers` are."""

from __future__ import annotations

import base64
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from seqplan_service.classifying.types import (
    PredictionFindings,
    PredictionOrder,
    PredictionResults,
)
from seqplan_service.datasets.options import NewSampleOptions, ReadOptions
from seqplan_service.datasets.refusal import refusal
from seqplan_service.downloads.writers import view_of
from seqplan_service.errors import NotFoundError
from seqplan_workers.trained.model_file import ModelFile
from seqplan_workers.trained.request import ModelRequest

if TYPE_CHECKING:
    from seqplan_service.catalogue.job_view import TrainingSource
    from seqplan_workers.trained.applying import Classify

SourceOf = Callable[[str], "TrainingSource"]  # from a job's id, if the user may have its model


def model_file(path: Path, source: TrainingSource, request: ModelRequest) -> None:
    path.write_bytes(_model_of(source, request).written())


def model_summary(path: Path, source: TrainingSource, request: ModelRequest) -> None:
    from seqplan_service.classifying.training import summary_of
    from seqplan_service.render.findings import worded_findings
    from seqplan_service.render.model import worded_summary

    results = view_of(source.results)
    summary = summary_of(results, _model_of(source, request), request)
    path.write_bytes(worded_summary(summary, worded_findings(results)).model_dump_json().encode())


def predictions(path: Path, order: PredictionOrder, suffix: str, source_of: SourceOf) -> None:
    findings = _predicted(order, source_of)
    if suffix == "pdf" and findings.validation is None:
        raise refusal("sheet", "a validation report needs the samples' true classes", "sheet")
    path.write_bytes({"csv": _csv, "pdf": _report, "json": _everything}[suffix](findings))


def _predicted(order: PredictionOrder, source_of: SourceOf) -> PredictionFindings:
    from seqplan_service.classifying.predicting import predicted
    from seqplan_service.datasets.reading import read_samples
    from seqplan_service.render.predictions import worded_predictions

    if isinstance(order.model, Path):
        model = ModelFile.read(order.model.read_bytes())
    else:
        model = _model_of(source_of(order.model[0]), order.model[1])
    classify = _from_job(model, source_of) if model.weights is None else None
    options = NewSampleOptions(**dict(order.options))
    upload, label = read_samples(order.counts, order.sheet, options)
    upload = upload.relabel(ReadOptions())  # with no classes, this only refuses empty libraries
    return worded_predictions(predicted(model, upload, label, order.sheet is not None, classify))


def _model_of(source: TrainingSource, request: ModelRequest) -> ModelFile:
    from seqplan_service.classifying.training import model_of_job

    return model_of_job(view_of(source.results), source, request)


def _from_job(model: ModelFile, source_of: SourceOf) -> Classify:
    from seqplan_service.classifying.training import refitted

    try:
        source = source_of(model.origin.job)
    except NotFoundError:
        raise NotFoundError(
            f"This model has no weights, so it predicts from its job, {model.origin.job}, and you "
            "have no such job here. Use it where it was fitted, or fit a pipeline that has weights."
        ) from None
    return refitted(view_of(source.results), source, model).probabilities


def _csv(findings: PredictionFindings) -> bytes:
    import pandas as pd

    from seqplan_service.downloads.csv_text import to_csv

    rows = [
        {"sample": each.sample, "class": each.called}
        | {
            f"probability_{name}": probability
            for name, probability in zip(findings.model.classes, each.probabilities, strict=True)
        }
        | {"flag": " and ".join(each.flags), "distance": each.distance, "reads": round(each.reads)}
        | ({"label": each.label} if findings.validation else {})
        for each in findings.samples
    ]
    return to_csv(pd.DataFrame(rows))


def _report(findings: PredictionFindings) -> bytes:
    from seqplan_service.render.report.validation import render

    return render(findings)


def _everything(findings: PredictionFindings) -> bytes:
    report = findings.validation and base64.b64encode(_report(findings)).decode()
    whole = PredictionResults(**dict(findings), csv=_csv(findings).decode(), report=report)
    return whole.model_dump_json().encode()
