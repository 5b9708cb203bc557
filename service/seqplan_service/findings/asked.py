"""What was asked of a job: its advice, and the metric that its answer speaks of."""

from seqplan_service.advice.target import WantedMetric
from seqplan_service.advice.types import Advice
from seqplan_service.tables.memoize import memoized
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise
from seqplan_workers.spec.advice import AdviceRequest


@memoized
def advice_of(results: JobResults) -> Advice | None:
    return Advice.model_validate(results.advice) if results.advice else None


@memoized
def request_of(results: JobResults) -> AdviceRequest | None:
    if advice := advice_of(results):
        return advice.request
    written = results.study.spec.get("advice")
    return None if written is None else AdviceRequest.model_validate(written)


def asked_metric(results: JobResults) -> str:
    """That of the advice, if any is asked for, or else the study's first."""
    request = request_of(results)
    wanted = request and WantedMetric.find(results.study, request.metric)
    return wanted.source.name if wanted else results.study.metrics[0]


@memoized
def leading_metric(results: JobResults) -> str:
    """Everything on page one speaks of one metric: the one asked for, unless it has no value."""
    names = [asked_metric(results), *results.study.metrics]
    return next((name for name in names if summarise(results, name).count.any()), names[0])
