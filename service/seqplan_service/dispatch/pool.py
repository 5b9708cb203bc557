"""Running tasks on the cluster: a few at a time for each worker, in fair turns, through crashes."""

import asyncio
import logging
import pickle
import time
import uuid
from functools import partial
from itertools import chain

from distributed import Client, Future, KilledWorker

from seqplan_service.cluster.link import Link
from seqplan_service.cluster.remote import (
    COMPILING,
    OVERDUE,
    OVERDUE_SECONDS,
    Timed,
    WrongWorkerError,
    execute,
)
from seqplan_service.dispatch.placement import DEATHS_TO_SUSPECT, Flight, Placement
from seqplan_service.dispatch.scatter import Scatter
from seqplan_service.dispatch.shares import Shares, work_until_done
from seqplan_service.dispatch.tasks import Demand, Task, TaskError
from seqplan_service.errors import ServiceError
from seqplan_workers.engine.version import fingerprint
from seqplan_workers.errors import SpecError

log = logging.getLogger(__name__)

_PAUSE_BEFORE_RETRY = 0.1
_MOST_ERRORS = 10  # in sending a task or its result
_DEATHS_ALONE_TO_CONVICT = 5
_STOPPING_SECONDS = 5 * OVERDUE_SECONDS  # by when a worker that stops a task is seen to have gone


class TaskPool:
    """Lives on the dispatcher's event loop; other threads only read its figures."""

    def __init__(self, link: Link, bundle_seconds: float) -> None:
        self.link = link
        self.bundle_seconds = bundle_seconds
        self.flying: dict[Flight, asyncio.Task[None]] = {}
        self.tasks_done = self.tasks_retried = 0
        self.worker_seconds = 0.0
        self._client: Client | None = None
        self._demands: list[Demand] = []
        self._waiting: list[Flight] = []  # to run again, or for a worker with room
        self._stopping: dict[str, float] = {}  # by worker: until when it may exit to stop a task
        self._shares = Shares(credit=2 * bundle_seconds)
        self._scatter = Scatter()

    def add(self, demand: Demand) -> None:
        self._demands.append(demand)
        self.fill()

    def withdraw(self, demand: Demand) -> None:
        self._demands.remove(demand)
        self._waiting = [flight for flight in self._waiting if flight.demand is not demand]
        now = time.monotonic()
        self._stopping = {worker: until for worker, until in self._stopping.items() if until > now}
        for flight in [flight for flight in self.flying if flight.demand is demand]:
            self.flying.pop(flight).cancel()
            self._stopping[flight.worker] = now + _STOPPING_SECONDS
        self._scatter.release(demand)
        self.fill()

    def time_left(self, demand: Demand) -> float | None:
        threads = self.link.threads
        return work_until_done(demand, self._demands[:]) / threads if threads else None

    def is_compiling(self, demand: Demand) -> bool:
        return any(flight.compiling for flight in list(self.flying) if flight.demand is demand)

    def cluster_changed(self) -> None:
        if self.link.client is not self._client:
            self._client = self.link.client
            if self._client:
                self._client.subscribe_topic(OVERDUE, self._note_overdue)
                self._client.subscribe_topic(COMPILING, self._note_compiling)
            for flight in list(self.flying):
                self.flying.pop(flight).cancel()
                self._retry(flight, "The scheduler was lost; what was in flight runs again.")
        # Dask would leave these waiting for their worker for good.
        for flight in [flight for flight in self.flying if flight.worker not in self.link.workers]:
            self.flying.pop(flight).cancel()
            self._blame(flight)
        self.fill()

    def fill(self) -> None:
        """Start tasks until the workers have enough, or there are no more."""
        if self._client is None:
            return
        placement = Placement(self.link.workers, self.flying)
        waiting, self._waiting = self._waiting, []
        for flight in chain(waiting, iter(partial(self._next_in_turn, placement), None)):
            if placement.place(flight):
                self.flying[flight] = asyncio.create_task(self._fly(self._client, flight))
            else:
                self._waiting.append(flight)

    def _next_in_turn(self, placement: Placement) -> Flight | None:
        """On a full cluster, only a demand with nothing in flight gets in, and it goes first."""
        served = {flight.demand for flight in self.flying}
        held_up = {flight.demand for flight in self._waiting}
        is_next = True
        for demand in self._shares.in_turn(self._demands):
            is_next &= demand not in served
            goes_first = is_next and not placement.open_to(demand.owner, False)
            has_place = demand not in held_up and placement.open_to(demand.owner, goes_first)
            if has_place and (task := demand.next_task(self.link.threads)):
                expected = task.seconds or self.bundle_seconds
                self._shares.charge(demand.owner, expected)
                return Flight(demand, task, expected, goes_first)
        return None

    def _note_overdue(self, event: tuple[float, str]) -> None:
        for flight in self.flying:
            flight.overdue |= flight.name == event[1]
        self.fill()

    def _note_compiling(self, event: tuple[float, str]) -> None:
        for flight in self.flying:
            flight.compiling |= flight.name == event[1]

    async def _fly(self, client: Client, flight: Flight) -> None:
        try:
            timed = await self._compute(client, flight)
            self.tasks_done += 1
            self.worker_seconds += timed.seconds
            self._shares.correct(flight.demand.owner, timed.seconds - flight.charged)
            _deliver(flight.task, timed)
        except KilledWorker as error:
            self.link.forget(error.last_worker.address)
            self._blame(flight)
        except _LostError as error:
            log.warning("A task was lost: %r", error.__cause__)
            self.link.stir()
            await asyncio.sleep(min(_PAUSE_BEFORE_RETRY * (1 + flight.attempts), 5))
            self._retry(flight, "Part of the cluster was lost; what was in flight runs again.")
        except Exception as error:
            flight.demand.fail(error)
        del self.flying[flight]
        self.cluster_changed()

    async def _compute(self, client: Client, flight: Flight) -> Timed:
        task, flight.name = flight.task, uuid.uuid4().hex
        call = pickle.dumps((task.function, task.arguments))
        inputs: list[Future] = []
        future: Future | None = None
        try:
            for item in task.inputs:
                inputs.append(await self._scatter.place(client, flight.demand, item))
            future = client.submit(
                execute,
                fingerprint(),
                call,
                *inputs,
                key=(task.function.__name__, flight.name),
                priority=int(flight.goes_first),
                workers=[flight.worker],
            )
            return await _result_of(future)
        except (KilledWorker, ServiceError, TaskError):
            raise
        except Exception as error:  # Dask reports a broken cluster in many ways
            if future and future.status == "error" and flight.attempts > _MOST_ERRORS:
                raise TaskError(f"The workers cannot run {task.title}: {error!r}.") from error
            self._scatter.distrust(inputs)
            raise _LostError from error

    def _blame(self, flight: Flight) -> None:
        """A dying worker takes the innocent with it. Only a task that ran alone is guilty."""
        flight.deaths += self._stopping.get(flight.worker, 0) < time.monotonic()
        if flight.deaths >= DEATHS_TO_SUSPECT + _DEATHS_ALONE_TO_CONVICT:
            message = (
                f"Computing {flight.task.title} kept killing its worker, even when run alone. "
                "The usual cause is too little memory: give workers more, or shrink the scenario."
            )
            flight.demand.fail(TaskError(message))
        elif flight.suspect:
            self._retry(flight, "Workers keep dying; each task that they held now runs alone.")
        else:
            self._retry(flight, "A worker was lost; what it held runs again.")

    def _retry(self, flight: Flight, message: str) -> None:
        self.tasks_retried += 1
        flight.attempts += 1
        flight.overdue = flight.compiling = False
        self._waiting.append(flight)
        flight.demand.note("retried", message)


async def _result_of(future: Future) -> Timed:
    """Dask fetches results together, so cancelling one fetch would cancel them all."""
    fetching = asyncio.ensure_future(future.result())

    def release(_: object) -> None:
        future.release()
        if not fetching.cancelled():
            fetching.exception()  # so that asyncio does not log one that nobody waits for

    fetching.add_done_callback(release)
    try:
        return await asyncio.shield(fetching)
    finally:
        if not future.done():
            future.release()


def _deliver(task: Task, timed: Timed) -> None:
    if timed.error is None:
        task.finished(timed.result)
    elif isinstance(timed.error, WrongWorkerError):
        raise _LostError from timed.error
    elif isinstance(timed.error, SpecError):
        raise timed.error
    else:
        raise TaskError(f"Computing {task.title} raised {timed.error!r}.") from timed.error


class _LostError(Exception):
    """The cluster lost a task through no fault of the task's."""
