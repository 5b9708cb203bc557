"""A colleague learns of no column of the sample sheet but those that the spec's `data` names."""

from seqplan_service.advice.types import Advice
from seqplan_service.cautions import Caution
from seqplan_service.findings.real_samples import data_columns
from seqplan_service.findings.types import Findings
from seqplan_service.tables.source import JobResults


def for_reader(results: JobResults, findings: Findings) -> Findings:
    if results.with_data:
        return findings
    cautions = map(_unnamed, findings.cautions)
    seen = {name for scenario in results.study.scenarios for name in data_columns(scenario)}
    declared = [
        name if name and name.casefold() in seen else None for name in findings.declared_confounders
    ]
    return findings.model_copy(
        update={
            "cautions": list({repr(caution): caution for caution in cautions}.values()),
            "declared_confounders": list(dict.fromkeys(declared)),
            "objection": findings.objection and _unnamed(findings.objection),
            "advice": findings.advice and advice_for_reader(results, findings.advice),
        }
    )


def advice_for_reader(results: JobResults, advice: Advice) -> Advice:
    if results.with_data:
        return advice
    # Release 0.1.0 kept sentences, not facts. Its notes and this refusal may name any column.
    if advice.reason and advice.verdict == "confounded":
        unnamed = Caution(code="batch_is_class")
        advice = advice.model_copy(update={"objection": unnamed, "reason": ""})
    objection = advice.objection and _unnamed(advice.objection)
    request = advice.request.model_copy(update={"biology": ()})
    return advice.model_copy(update={"objection": objection, "notes": [], "request": request})


def _unnamed(caution: Caution) -> Caution:
    if caution.code == "confounded":
        return Caution(code="batch_is_class")
    if caution.values.get("column") is None:
        return caution
    return Caution(code=caution.code, values={"column": None, "is_hidden": True})
