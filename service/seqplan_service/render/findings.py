"""Findings with their words, as the API serves them and the report sets them."""

from seqplan_service.advice.types import Advice
from seqplan_service.findings.asked import request_of
from seqplan_service.findings.grid import grid_of
from seqplan_service.findings.privacy import advice_for_reader
from seqplan_service.findings.reading import findings_of
from seqplan_service.findings.types import Findings
from seqplan_service.render import advice, cautions
from seqplan_service.render.answer import answer_to
from seqplan_service.render.scenarios import worded_places
from seqplan_service.tables.memoize import memoized
from seqplan_service.tables.source import JobResults


@memoized
def worded_findings(results: JobResults) -> Findings:
    facts = findings_of(results)
    findings = facts.model_copy(
        update={
            "cautions": list(map(cautions.worded, facts.cautions)),
            "objection": facts.objection and cautions.worded(facts.objection),
            "advice": facts.advice and advice.worded(facts.advice, results.study, facts),
        }
    )
    if grid := grid_of(results):
        findings = findings.model_copy(update=worded_places(facts, grid))
    return findings.model_copy(update={"answer": answer_to(findings, request_of(results))})


def worded_advice(results: JobResults, given: Advice) -> Advice:
    """Word advice that is not the job's own."""
    return advice.worded(advice_for_reader(results, given), results.study, findings_of(results))
