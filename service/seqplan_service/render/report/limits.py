"""What the results assume, and where they stop."""

from seqplan_service.findings.reading import findings_of
from seqplan_service.findings.types import Findings, Statement
from seqplan_service.render.report import blocks
from seqplan_service.render.report.blocks import Block
from seqplan_service.tables.parts import declared
from seqplan_service.tables.source import JobResults

_FEW_REPLICATES = 100


def section(results: JobResults, findings: Findings, overflow: list[Statement]) -> list[Block]:
    """`overflow` has the cautions that page one had no room for."""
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
    items += [  # those on a column stand with the dataset
        each.message for each in overflow if not (each.caution and "column" in each.caution.values)
    ]
    items += _of_advice(results, findings)
    return [blocks.heading("Assumptions and limits"), blocks.bullets(items)]


def _of_advice(results: JobResults, findings: Findings) -> list[str]:
    """What the advice assumes, unless the answer has said so."""
    if not (advice := findings.advice):
        return []
    if (stored := findings_of(results).advice) and stored.notes:  # release 0.1.0 kept no codes
        return stored.notes
    said = {each.code for each in findings.cautions}
    return [each.message for each in advice.cautions if each.code not in said]
