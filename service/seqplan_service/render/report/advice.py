"""The recommended design, and what other sums would buy."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from seqplan_service.advice.wording import money
from seqplan_service.findings.checks import focus_settings, pilot_objection
from seqplan_service.render.report import blocks
from seqplan_service.render.report.blocks import Block
from seqplan_service.render.wording import MISSING, capital, metric_title, score, short_number
from seqplan_service.tables.source import JobResults

_MOST_DESIGNS = 10
_MODELS_FOR_PLANNING = ("pilot", "transcriptome")


def absence(results: JobResults) -> list[str]:
    """Advice is asked for after the job has run, so a plan's report can be saved without it."""
    is_plan = focus_settings(results)["model"] in _MODELS_FOR_PLANNING
    if results.advice or not is_plan or pilot_objection(results):
        return []
    return [
        "This report has no recommended design or costs yet. Once the job has finished, its owner "
        "can get them on its web page, or with “seqplan plan --job”, and save the report again."
    ]


def section(results: JobResults) -> list[Block]:
    if not (advice := results.advice) or not (advice["design"] or advice["frontier"]):
        return []
    request, design, frontier = advice["request"], advice["design"], advice["frontier"]
    places = np.linspace(0, len(frontier) - 1, min(len(frontier), _MOST_DESIGNS)).round()
    shown = [frontier[int(place)] for place in places]
    if design:
        others = [other for other in shown if other["scenario"] != design["scenario"]]
        shown = sorted([design, *others], key=lambda one: one["cost"])
    caption = f"The best design at each cost, and its {metric_title(request['metric'])}."
    if advice["cases"]:
        caption += " Figures are for the least favourable case."
    if advice["covers_depth"]:
        assigned = request["assigned_fraction"]
        caption += f" Of the reads ordered for a sample, {assigned:.0%} count in genes."
    caption += (
        f" The “sure” value is reached or bettered with {request['probability']:.0%} probability."
    )
    if design:
        caption += " The recommended design is in bold"
        caption += ", with figures from fresh replicates." if design["confirmed"] else "."
    header, rows = _designs(shown, advice)
    strong = [(shown.index(design), column) for column in range(len(header))] if design else []
    found = [
        blocks.heading("Designs and their costs"),
        blocks.table(caption, header, rows, strong=strong),
    ]
    if cases := advice["cases"]:
        header, rows = _designs([case["design"] for case in cases], advice)
        rows = [[capital(case["case"]), *row] for case, row in zip(cases, rows, strict=True)]
        caption = "What would do if one set of assumptions were known to hold."
        found.append(blocks.table(caption, ["Assumptions", *header], rows, text_columns=2))
    return found


def _designs(designs: list[Any], advice: Mapping[str, Any]) -> tuple[list[str], list[list[str]]]:
    request, known = advice["request"], list(filter(None, designs))
    metric = request["metric"]
    columns = {
        "Pipeline": lambda d: d["pipeline_title"],
        "Samples": lambda d: f"{d['samples']:,}",
        "Donors": any(d["donors"] for d in known) and (lambda d: f"{d['donors']:,}"),
        "Reads to order": advice["covers_depth"]
        and (lambda d: short_number(d["sequenced_reads"] or 0)),
        "Cost": lambda d: money(d["cost"]),
        "Expected": lambda d: score(d["expected"], metric),
        f"{request['probability']:.0%} sure": lambda d: score(d["assured"], metric),
        "Meets target": request["target_error"] and (lambda d: f"{d['probability']:.0%}"),
    }
    cells = {name: cell for name, cell in columns.items() if cell}
    none = ["No design will do", *[MISSING] * (len(cells) - 1)]
    return list(cells), [[cell(d) for cell in cells.values()] if d else none for d in designs]
