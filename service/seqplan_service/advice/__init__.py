"""Which study to run: the cheapest design that meets a target, or the best within a budget."""

from seqplan_service.advice.types import Advice, AdviceRequest, CaseAdvice, Design, Verdict

__all__ = ["Advice", "AdviceRequest", "CaseAdvice", "Design", "Verdict"]
