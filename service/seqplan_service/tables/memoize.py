"""Computing a thing once for each view of a job."""

import functools
import weakref
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from seqplan_service.tables.source import JobResults

Function = TypeVar("Function", bound=Callable[..., Any])


def memoized(function: Function) -> Function:
    """Keep `function(results, *names)` for as long as that view lives; a view never changes.

    Callers share what is returned, so it must be small, left unchanged, and not refer to the view.
    """
    by_view: dict[int, dict[Hashable, Any]] = {}

    @functools.wraps(function)
    def recall(results: JobResults, *names: Hashable) -> Any:
        if id(results) not in by_view:
            by_view[id(results)] = {}
            weakref.finalize(results, by_view.pop, id(results), None)
        known = by_view[id(results)]
        if names not in known:
            known[names] = function(results, *names)
        return known[names]

    return cast(Function, recall)
