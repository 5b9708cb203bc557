"""What a lab asks of a finished job, and what it is told."""

from typing import Literal

from pydantic import BaseModel

from seqplan_workers.spec.advice import AdviceRequest

Verdict = Literal[
    "recommended", "unreachable", "over_budget", "unconfirmed", "no_signal", "confounded"
]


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
