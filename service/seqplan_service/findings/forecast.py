"""What a forecast finds: from a pilot, first of all whether to believe it."""

from typing import Any

from seqplan_service.advice.objections import objection_to
from seqplan_service.cautions import Caution
from seqplan_service.findings import real_samples, simulation
from seqplan_service.findings.asked import advice_of, request_of
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.tables.source import JobResults
from seqplan_workers.spec.advice import AdviceRequest


def facts(results: JobResults, board: Leaderboard | None) -> dict[str, Any]:
    found = simulation.facts(results, board) | real_samples.facts(results, board)
    advice = advice_of(results)
    request = request_of(results) or AdviceRequest.model_validate({})
    objection = advice.objection if advice else objection_to(results, request)
    if advice and advice.reason and advice.verdict in ("no_signal", "confounded"):
        objection = Caution(code=advice.verdict, message=advice.reason)  # as release 0.1.0 kept it
    cautions = found.get("cautions", [])
    if objection:
        column = objection.values.get("column")
        cautions = [each for each in cautions if not column or each.values.get("column") != column]
    elif not (advice or results.advice_due):
        cautions = [Caution(code="no_advice"), *cautions]
    elif advice:
        cautions += [each for each in advice.cautions if each.code == "depth_not_priced"]
    return found | {"objection": objection, "cautions": cautions}
