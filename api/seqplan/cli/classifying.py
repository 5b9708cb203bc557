"""The commands that make a classifier to take away, and apply it."""

import json
import re
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from seqplan.cli import options
from seqplan.cli.flags import flagged_sentences
from seqplan.cli.output import remark, say, say_json, say_wrapped
from seqplan.cli.studies import dataset_spec
from seqplan.cli.workspace import connect, local_state, workspace
from seqplan.client.client import Client
from seqplan.client.folder import state_of
from seqplan.client.specs import load_spec
from seqplan.client.uploads import model_file

_JOB_ID = re.compile(r"[0-9a-f]{12}")

Pipeline = Annotated[
    int | None, typer.Option(metavar="N", min=0, help="Fit this pipeline of summary.csv instead.")
]


def fit(
    context: typer.Context,
    counts: options.Counts,
    out: options.Out,
    sheet: options.Sheet = None,
    label: options.Label = None,
    classes: options.Classes = None,
    positive: options.Positive = None,
    sensitivity: options.Sensitivity = None,
    specificity: options.Specificity = None,
    pipeline: Pipeline = None,
    group: options.Group = None,
    batch: options.Batch = None,
    min_reads: options.MinReads = None,
    genes: options.Genes = None,
    strand: options.Strand = None,
    samples_in: options.SamplesIn = None,
    sample_column: options.SampleColumn = None,
    ignore: options.Ignore = None,
    decimal: options.Decimal = None,
    changes: options.Changes = None,
    workers: options.Workers = None,
    server: options.RunOn = None,
    as_json: options.AsJson = False,
) -> None:
    """Fit a classifier to all your samples, and write model.json.

    It compares pipelines as evaluate does. Asking again with the same --out and another threshold
    or pipeline reuses that comparison.

    \b
    Examples:
      seqplan fit counts.tsv --sheet samples.csv --label condition --out model
      seqplan fit counts.tsv --sheet samples.csv --label condition --sensitivity 0.9 --out model
    """
    edits = options.parsed_changes(changes)
    with workspace(out, server, workers) as place:
        job = place.finish(
            load_spec(dataset_spec(place, "fit", counts, sheet, context.params), edits)
        )
        model = job.model(sensitivity=sensitivity, specificity=specificity, pipeline=pipeline)
        file = model.save(job.save(out))
    if as_json:
        say_json({**model.summary, "job": job.id, "out": str(out)})
        return
    _say_answer(model.summary["answer"])
    say(
        f"\nJob {job.id}. The model is {file}, which {out / 'model.txt'} describes. "
        f"{out / 'report.pdf'} compares all the pipelines."
    )


def predict(
    context: typer.Context,
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A model.json, its folder, or a job's id.")
    ],
    counts: options.Counts,
    out: options.Out,
    sheet: options.Sheet = None,
    label: options.Label = None,
    strand: options.Strand = None,
    samples_in: options.SamplesIn = None,
    sample_column: options.SampleColumn = None,
    ignore: options.Ignore = None,
    decimal: options.Decimal = None,
    server: options.RunOn = None,
    as_json: options.AsJson = False,
) -> None:
    """Classify new samples with a model, and write predictions.csv.

    With a sheet of their true classes, it also writes a validation report.

    \b
    Examples:
      seqplan predict model/model.json new.tsv --out predictions
      seqplan predict model/model.json cohort.tsv --sheet cohort.csv --label condition --out check
    """
    is_job = not model.exists() and _JOB_ID.fullmatch(str(model))
    file = None if is_job else model_file(model)
    state_of(out)
    with _client_for(file, server) as client:
        reading = options.reading_options(context.params)
        predictions = client.predict(file or client.job(str(model)), counts, sheet, **reading)
    predictions.save(out)
    findings = predictions.findings
    for note in findings.notes:
        remark(note)
    if as_json:
        say_json({**findings, "out": str(out)})
        return
    _say_answer(findings["answer"])
    report = f", and the report is {out / 'validation.pdf'}" * bool(findings.validation)
    say(f"\nThe predictions are in {out / 'predictions.csv'}{report}.")


def _client_for(file: Path | None, server: str | None) -> AbstractContextManager[Client]:
    """A model without weights needs its job, which a local fit keeps in the model's folder."""
    if server or file is None:
        return connect(server)
    keeps_job = local_state(file.parent).is_dir() and _lacks_weights(file)
    return Client.local(local_state(file.parent) if keeps_job else None, workers=0)


def _lacks_weights(file: Path) -> bool:
    with suppress(ValueError, LookupError, TypeError, RecursionError):  # the service says which
        return json.loads(file.read_bytes())["weights"] is None
    return False


def _say_answer(answer: Mapping[str, Any]) -> None:
    say()
    for sentence in flagged_sentences(answer):
        say_wrapped(sentence)
