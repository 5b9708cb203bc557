"""The PDF report: the answer, its evidence, its limits, and how to reproduce it."""

import json
from importlib.resources import files

from seqplan_service.findings.checks import focus_settings, pilot_objection
from seqplan_service.findings.leaderboard import knows_markers, leaderboard_of
from seqplan_service.render import figures
from seqplan_service.render.answer import full_answer, partial_notice
from seqplan_service.render.report import (
    advice,
    blocks,
    dataset,
    evidence,
    grid_tables,
    limits,
    methods,
    notes,
)
from seqplan_service.render.typesetting import typeset
from seqplan_service.render.wording import capital, counted, is_share, label
from seqplan_service.tables.parts import metric_of
from seqplan_service.tables.source import JobResults

_KINDS = {
    "resample": "Evaluation of a dataset",
    "pilot": "Forecast from a pilot",
    "transcriptome": "Forecast from assumptions",
}
_FIRST_FIGURES = ["frontier", "forecast", "learning-curve", "samples", "reads", "pipelines"]
_MOST_CAUTIONS = 4


def render(results: JobResults) -> bytes:
    template = files(__name__).joinpath("report.typ").read_bytes()
    return typeset(template, {"report": json.dumps(content(results))}, "pdf")


def content(results: JobResults) -> dict:
    """All that the report says, as plain data."""
    study, board = results.study, leaderboard_of(results)
    headline, findings, cautions = full_answer(results)
    cautions = advice.absence(results) + cautions
    if len(cautions) > _MOST_CAUTIONS:
        more = f"{len(cautions) - _MOST_CAUTIONS + 1} more cautions stand in the sections below."
        cautions = [*cautions[: _MOST_CAUTIONS - 1], more]
    names = list(figures.available(results))
    choices = ["fit"] if pilot_objection(results) else _FIRST_FIGURES
    first = [name for name in choices if name in names][:1]
    body = advice.section(results)
    if board:
        body += evidence.section(results, board, [name for name in names if name not in first])
        body += grid_tables.recovery(results, board)
    body += notes.section(results) + dataset.section(results)
    body += limits.section(results) + methods.section(results) + methods.reproduction(results)
    body += grid_tables.appendix(results, board) if board else []
    return {
        "kind": _KINDS.get(focus_settings(results)["model"], "Simulation study"),
        "title": label(study.name, 200),
        "subtitle": (
            f"{counted(len(study.scenarios), 'scenario')} · "
            f"{counted(len(study.pipelines), 'pipeline')} · {methods.replicate_range(results)} each"
        ),
        "footer": f"seqplan · {label(study.name, 50)}"
        + " · partial results" * (not results.complete),
        "partial": partial_notice(results),
        "headline": headline,
        "cautions": cautions,
        "first_page": [blocks.bullets(findings)] * bool(findings)
        + [blocks.figure(results, name) for name in first],
        "terms": _terms(results),
        "body": body,
    }


def _terms(results: JobResults) -> list[tuple[str, str]]:
    """Explain page one's words to a reader who has never met seqplan."""
    metric, model = metric_of(results.study.metrics[0]), focus_settings(results)["model"]
    if model == "resample":
        replicate = "One random split of the samples into those to train on and those to test on."
    else:
        replicate = "One simulated study, tested on samples that it was not trained on."
    terms = [
        (capital(metric.title), metric.help),
        ("Pipeline", "A way to prepare counts, choose genes and classify samples."),
        ("Scenario", "One setting of the data, such as a number of samples and of reads."),
        ("Replicate", replicate),
        ("Reads", "Those counted in genes, per sample."),
    ]
    if any(map(knows_markers, results.study.pipelines)):
        terms.append(("True markers", "The genes simulated to differ, which no real study knows."))
    if "de_fraction" in results.study.scenarios[0].fields:
        terms.append(("DE share", "The share of genes that differ between the classes."))
        terms.append(("Dispersion", "How much counts vary between the samples of one class."))
    return terms + [("Points", "Percentage points.")] * is_share(metric.name)
