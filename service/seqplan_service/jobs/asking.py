"""Checking what a spec or a later request asks for, before any replicate is spent on it."""

from seqplan_service.advice.checking import check_request
from seqplan_service.advice.objections import open_questions
from seqplan_service.render.cautions import worded
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.spec.advice import AdviceRequest
from seqplan_workers.study import Study

_ABOUT_THE_PILOT = ("biology", "genes_chosen", "pilot_reads")


def check_advice_section(study: Study) -> None:
    """Refuse a request that does not suit the study, and ask what only the lab can say."""
    if "advice" not in study.spec:
        return
    request = AdviceRequest.model_validate(study.spec["advice"])
    try:
        check_request(study, request)
        if questions := list(map(worded, open_questions(study, request))):
            raise SpecError(
                *(Problem(q.option or "", q.message, q.option, q.value) for q in questions)
            )
    except SpecError as error:
        raise error.under("advice") from None


def completed(study: Study, request: AdviceRequest, sees_the_sheet: bool) -> AdviceRequest:
    """What was said of the pilot still holds under other prices, unless it is said anew.

    A colleague can say nothing of the sheet's columns, or the answer would confirm a guessed name.
    """
    earlier = study.spec.get("advice", {})
    kept = {name: earlier[name] for name in _ABOUT_THE_PILOT if name in earlier}
    request = request.suited_to(study.classes)
    said = request.model_dump(exclude_unset=True, exclude=None if sees_the_sheet else {"biology"})
    request = AdviceRequest.model_validate(kept | said)
    check_request(study, request)
    return request
