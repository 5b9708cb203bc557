"""What the scheduler sees of a task. It imports this module, so the science stays out of it."""

import ctypes
import logging
import os
import pickle
import time
import traceback
from collections.abc import Sized
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple

import psutil
from distributed import Worker, WorkerPlugin, get_worker, secede

from seqplan_workers.engine.version import fingerprint

REFUSALS = "seqplan-refusals"  # the topic of the events that refused workers send
OVERDUE = "seqplan-overdue"  # the topic that names each task that has run for this long:
OVERDUE_SECONDS = 2.0
COMPILING = "seqplan-compiling"  # the topic that names each overdue task that compiles kernels
_CHECK_SECONDS = 0.1
_TRIM_ABOVE_BYTES = 400 * 10**6


class Timed(NamedTuple):
    result: Any
    error: Exception | None  # returned, since Dask would log a raising task's inputs
    seconds: float


class WrongWorkerError(Exception):
    """A task reached a worker in the moment before it was turned away."""


def refusal(wanted: str) -> str | None:
    """Say why this process may not compute for a service with that fingerprint, if it may not."""
    if fingerprint() == wanted:
        return None
    return (
        f"A worker was refused: it has {fingerprint()}, and the service has {wanted}. "
        "Install the same versions on both."
    )


def execute(wanted: str, call: bytes, *inputs: Any) -> Timed:
    """Run a pickled function and its arguments, with the scattered inputs as the last.

    It runs in a thread of its own, while Dask's thread keeps an eye on it.
    """
    from numba.core.event import install_recorder

    if reason := refusal(wanted):
        return Timed(None, WrongWorkerError(reason), 0.0)
    with install_recorder("numba:compile") as compilations, ThreadPoolExecutor(1) as thread:
        computing = thread.submit(_timed, call, inputs)
        if not wait([computing], OVERDUE_SECONDS).done:
            _watch_overdue(computing, compilations.buffer)
        return computing.result()


def _watch_overdue(computing: Future[Timed], compilations: Sized) -> None:
    """Let other tasks run beside this one, say if it compiles, and stop it if it is cancelled."""
    worker = get_worker()
    key: Any = worker.get_current_task()
    task = worker.state.tasks[key]

    def stop_if_cancelled() -> None:
        # Only the end of its process stops a thread in a kernel. The nanny starts another.
        if task.state == "cancelled" and worker.nanny:
            os._exit(0)

    stop_if_cancelled()
    secede()
    worker.log_event(OVERDUE, key[-1])
    has_told = False
    while not wait([computing], _CHECK_SECONDS).done:
        stop_if_cancelled()
        if compilations and not has_told:
            worker.log_event(COMPILING, key[-1])
            has_told = True


def _timed(call: bytes, inputs: tuple[Any, ...]) -> Timed:
    start = time.perf_counter()
    try:
        function, arguments = pickle.loads(call)
        return Timed(function(*arguments, inputs), None, time.perf_counter() - start)
    except Exception as error:
        error.add_note(traceback.format_exc())  # pickling drops the traceback
        return Timed(None, error, time.perf_counter() - start)
    finally:
        _trim_if_large()


def _trim_if_large() -> None:
    """Hand back the freed arrays that glibc's malloc keeps for reuse.

    They save time, but there is no room for them beside the 150 MB that compiling leaves behind.
    """
    is_large = psutil.Process().memory_info().rss > _TRIM_ABOVE_BYTES
    if is_large and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class Doorman(WorkerPlugin):
    """Turns away every worker, present or future, that could give other results."""

    name = "seqplan-doorman"

    def __init__(self, wanted: str) -> None:
        self.wanted = wanted

    def setup(self, worker: Worker) -> None:
        if reason := refusal(self.wanted):
            logging.getLogger("distributed.worker").error(reason)
            worker.loop.add_callback(_leave, worker, reason)


async def _leave(worker: Worker, reason: str) -> None:
    await worker  # it may still be starting
    await worker.scheduler.log_event(topic=REFUSALS, msg=reason)
    await worker.close(reason="seqplan-version-differs")
