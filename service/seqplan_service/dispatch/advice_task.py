"""What a helper runs for a job's advice. It stands apart, so that a helper need not load Dask."""

from collections.abc import Callable
from typing import Any

from seqplan_service.catalogue.job_view import ResultsSource
from seqplan_workers.spec.advice import AdviceRequest


def advice_json(source: ResultsSource, simulate: Callable[..., Any]) -> str:
    from seqplan_service.advice.advising import advise  # the API's process does without pandas

    results = source.open()
    request = AdviceRequest.model_validate(results.study.spec["advice"])
    return advise(results, request, simulate).model_dump_json()
