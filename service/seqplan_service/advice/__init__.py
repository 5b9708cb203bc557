"""Which study to run: the cheapest design that meets a target, or the best within a budget."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from seqplan_service.advice.types import Advice, CaseAdvice, Design, Verdict
from seqplan_workers.spec.advice import AdviceRequest

if TYPE_CHECKING:
    from seqplan_service.advice.advising import advise
    from seqplan_service.advice.default_grid import plan_spec

__all__ = ["Advice", "AdviceRequest", "CaseAdvice", "Design", "Verdict", "advise", "plan_spec"]

_HOMES = {"advise": "advising", "plan_spec": "default_grid"}


def __getattr__(name: str) -> Any:
    """Load the science only when it is used: clients need just the types, and start faster."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
