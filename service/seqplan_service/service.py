"""The one object that the routes call."""

from seqplan_service.calls.jobs import JobCalls
from seqplan_service.calls.results import ResultCalls


class Service(JobCalls, ResultCalls):
    """Jobs, results and datasets, between `start()` and `stop()` or in a `with` block.

    Every call blocks, is safe from any thread, and takes the user who is asking. A refusal is a
    `ServiceError`, or a `SpecError` for a bad spec or file. What belongs to others is not found.
    """
