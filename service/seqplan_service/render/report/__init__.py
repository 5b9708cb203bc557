"""The PDF report: the answer, its evidence, its limits, and how to reproduce it."""

import json
from importlib.resources import files

from seqplan_service.findings.leaderboard import leaderboard_of
from seqplan_service.findings.types import Answer, Findings, Statement
from seqplan_service.render import figures
from seqplan_service.render.findings import worded_findings
from seqplan_service.render.report import (
    blocks,
    dataset,
    evidence,
    grid_tables,
    limits,
    methods,
    notes,
)
from seqplan_service.render.typesetting import typeset
from seqplan_service.tables.parts import declared, knows_markers
from seqplan_service.tables.source import JobResults
from seqplan_service.words import capital, counted, label

_TITLES = {  # by the kind of study, and whether it has real samples
    ("evaluation", True): "Evaluation of a dataset",
    ("forecast", True): "Forecast from a pilot",
    ("forecast", False): "Forecast from assumptions",
}
_FIRST_FIGURES = [
    "design",
    "frontier",
    "forecast",
    "learning-curve",
    "samples",
    "reads",
    "pipelines",
]
_FIRST_TABLES = ("studies", "cases")
_MOST_CAUTIONS = 4


def render(results: JobResults) -> bytes:
    return typeset_report(content(results))


def typeset_report(report: dict) -> bytes:
    template = files(__name__).joinpath("report.typ").read_bytes()
    return typeset(template, {"report": json.dumps(report)}, "pdf")


def content(results: JobResults) -> dict:
    """All that the report says, as plain data."""
    study, board, findings = results.study, leaderboard_of(results), worded_findings(results)
    assert findings.answer
    answer = findings.answer
    cautions, overflow = _cautions(answer)
    names = list(figures.available(results))
    choices = ["fit"] if findings.objection else _FIRST_FIGURES
    first = [name for name in choices if name in names][:1]
    tables = findings.advice.tables if findings.advice else []
    early = [blocks.ready_table(table) for table in tables if table.name in _FIRST_TABLES]
    later = [blocks.ready_table(table) for table in tables if table.name not in _FIRST_TABLES]
    later += [blocks.figure(results, name) for name in ["frontier"] if name in {*names} - {*first}]
    body = []
    if findings.advice and (paragraph := findings.advice.justification):
        body += [blocks.heading("Sample size justification"), blocks.paragraph(paragraph)]
    body += [blocks.heading("Designs and their costs"), *later] if later else []
    if board:
        body += evidence.section(
            results, board, [n for n in names if n not in (*first, "frontier")]
        )
        body += grid_tables.recovery(results, board)
    body += notes.section(results) + dataset.section(results, findings)
    body += limits.section(results, findings, overflow)
    body += methods.section(results, findings) + methods.reproduction(results)
    body += grid_tables.appendix(results, board) if board else []
    return {
        "kind": _TITLES.get((findings.kind, findings.samples is not None), "Simulation study"),
        "title": label(study.name, 200),
        "subtitle": (
            f"{counted(len(study.scenarios), 'scenario')} · "
            f"{counted(len(study.pipelines), 'pipeline')} · {methods.replicates(findings)} each"
        ),
        "footer": f"seqplan · {label(study.name, 50)}"
        + " · partial results" * (not results.complete),
        "partial": answer.partial,
        "headline": answer.headline,
        "cautions": cautions,
        "first_page": early
        + [blocks.bullets(answer.findings)] * bool(answer.findings)
        + [blocks.figure(results, name) for name in first],
        "terms": _terms(results, findings),
        "body": body,
    }


def _cautions(answer: Answer) -> tuple[list[str], list[Statement]]:
    """Those of page one, and those that it has no room for."""
    if len(answer.cautions) <= _MOST_CAUTIONS:
        return answer.cautions, []
    overflow = [each for each in answer.statements if each.role == "caution"][_MOST_CAUTIONS - 1 :]
    more = f"{len(overflow)} more cautions stand in the sections below."
    return [*answer.cautions[: _MOST_CAUTIONS - 1], more], overflow


def _terms(results: JobResults, findings: Findings) -> list[tuple[str, str]]:
    """Explain page one's words to a reader who has never met seqplan."""
    metric = findings.measure
    if findings.kind == "evaluation":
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
    if findings.advice and findings.advice.request.clinical_targets:
        terms.insert(
            0, ("Sensitivity, specificity", "The shares of cases found, and of controls cleared.")
        )
    if findings.advice and findings.advice.validation:
        terms.append(("Validation", "Testing the finished classifier on samples from new people."))
    if any(map(knows_markers, results.study.pipelines)):
        terms.append(("True markers", "The genes simulated to differ, which no real study knows."))
    terms += declared(results.study.scenarios[0]).terms.items()
    return terms + [("Points", "Percentage points.")] * metric.is_share
