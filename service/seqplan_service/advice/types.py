"""What a lab asks of a finished job, and what it is told."""

from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.settings import Settings

Verdict = Literal[
    "recommended", "unreachable", "over_budget", "unconfirmed", "no_signal", "confounded"
]
_SCORES_THAT_A_COIN_HALVES = ("auc", "accuracy", "sensitivity", "specificity")


class AdviceRequest(Settings):
    """A target, a budget or both. With neither, the advice is where more money stops helping."""

    target_error: float | None = Field(None, gt=0, lt=1)
    """The error to stay under; for a metric where higher is better, the value to reach."""
    budget: float | None = Field(None, gt=0, le=1e15)
    """The most that the study may cost, in the currency of the prices."""
    metric: str = Field("balanced_error", max_length=50)
    """The metric of the target. The job must have measured it."""
    probability: float = Field(0.8, ge=0.5, le=0.99)
    """How sure you want to be that the study meets the target."""
    cost_per_sample: float = Field(100, ge=0, le=1e12)
    """The price of collecting one sample and preparing its library."""
    cost_per_million_reads: float = Field(5, ge=0, le=1e12)
    """The price of a million sequenced reads."""
    cost_per_donor: float = Field(0, ge=0, le=1e12)
    """The price of recruiting one donor, besides that of the donor's samples."""
    assigned_fraction: float = Field(0.7, ge=0.001, le=1)
    """The share of sequenced reads that end up counted in genes."""

    @model_validator(mode="after")
    def _refuse_an_error_as_a_score(self) -> Self:
        target = self.target_error
        if self.metric in _SCORES_THAT_A_COIN_HALVES and target is not None and target <= 0.5:
            message = (
                f"is the {self.metric} to reach, so it must be above the 0.5 that guessing gives, "
                f"such as 0.9; got {target:g}"
            )
            raise SpecError(Problem("target_error", message))
        return self


class Design(BaseModel, frozen=True):
    """One study that a lab could run, with its price and its prospects in the advice's metric."""

    scenario: int  # where there are several cases, that of the least favourable
    pipeline: int
    pipeline_title: str
    samples: int
    donors: int | None  # where a donor gives several samples
    reads: float | None  # assigned to genes, per sample; None if the advice does not cover depth
    sequenced_reads: float | None  # to order, per sample
    cost: float
    expected: float  # the mean over possible studies
    assured: float  # reached or bettered with the requested probability
    low: float  # `low` to `high` holds 80% of possible studies
    high: float
    probability: float | None  # of meeting the target, if there is one
    replicates: int
    confirmed: bool = False  # the figures come from fresh replicates, not from the grid


class CaseAdvice(BaseModel, frozen=True):
    """What would do if one of the job's sets of assumptions were known to hold."""

    case: str  # such as "case weak" or "correlation 0.8, noise 0.05"
    design: Design | None  # from the grid, unconfirmed


class Advice(BaseModel, frozen=True):
    """The recommended design, or the reason that there is none."""

    verdict: Verdict
    reason: str  # the answer in plain sentences, whatever the verdict
    design: Design | None  # None unless the verdict is "recommended"
    frontier: list[Design]  # by rising cost, each with a better `assured` than all before it
    cases: list[CaseAdvice]  # empty unless the job varies something that a lab cannot choose
    notes: list[str]  # assumptions and cautions
    request: AdviceRequest
    covers_depth: bool
