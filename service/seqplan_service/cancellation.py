"""Stopping work once whoever asked for it has gone, however deep the calls between them.

A caller is a future that is done when it no longer waits: an HTTP request, or a helper's task.
"""

import weakref
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Result = TypeVar("Result")

_caller: ContextVar[Future[Any] | None] = ContextVar("caller", default=None)


@contextmanager
def on_behalf_of(caller: Future[Any]) -> Iterator[None]:
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)


def tied(work: Future[Result]) -> Future[Result]:
    """Have the work cancelled when the present caller goes, and return it."""
    if caller := _caller.get():
        cancel = weakref.WeakMethod(work.cancel)  # or the caller would hold on to every result
        caller.add_done_callback(lambda _: (alive := cancel()) and alive())
    return work
