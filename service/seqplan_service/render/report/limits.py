"""What the results assume, and where they stop."""

from seqplan_service.findings.types import Findings
from seqplan_service.render.report import blocks
from seqplan_service.render.report.blocks import Block
from seqplan_service.tables.parts import declared
from seqplan_service.tables.source import JobResults

_FEW_REPLICATES = 100


def section(results: JobResults, findings: Findings, cautions: list[str]) -> list[Block]:
    """`cautions` are those that page one had no room for."""
    study = results.study
    items = list(declared(study.scenarios[findings.focus.scenario if findings.focus else 0]).limits)
    if not findings.has_realistic_depth:
        items.append(
            "This model’s genes are more evenly expressed than those of a real transcriptome. It "
            "can guide the choice of samples and classifier, but not of depth."
        )
    items.append(
        "Standard errors measure the simulation’s own noise, not how well its assumptions hold."
    )
    if 0 < (most := findings.replicates.most) < _FEW_REPLICATES:
        items.append(
            f"With at most {most} replicates a scenario, densities and percentiles are rough."
        )
    if len(study.pipelines) > 1 and not findings.advice and not findings.is_corrected:
        items.append(
            "The best pipeline was picked on the results shown, so its own figure is slightly "
            "flattering where others are close."
        )
    on_dataset = [each.message for each in findings.cautions if "column" in each.values]
    items += [caution for caution in cautions if caution not in on_dataset]
    said = [each.message for each in findings.cautions]
    items += [
        note for note in (findings.advice.notes if findings.advice else []) if note not in said
    ]
    return [blocks.heading("Assumptions and limits"), blocks.bullets(items)]
