"""Running tasks on the cluster: a few at a time for each worker, in fair turns, through crashes."""

import asyncio
import logging
import pickle
import uuid
from collections import Counter, deque
from dataclasses import dataclass

from distributed import Client, Future, KilledWorker

from seqplan_service.cluster.link import Link
from seqplan_service.cluster.remote import Timed, WrongWorkerError, execute
from seqplan_service.dispatch.scatter import Scatter
from seqplan_service.dispatch.shares import Shares, work_until_done
from seqplan_service.dispatch.tasks import Demand, Task, TaskError
from seqplan_service.errors import ServiceError
from seqplan_workers.engine.version import fingerprint
from seqplan_workers.errors import SpecError

log = logging.getLogger(__name__)

# One runs while the next waits beside it. With more, a newcomer would wait behind them.
_TASKS_PER_THREAD = 2
_PAUSE_BEFORE_RETRY = 0.1


@dataclass(eq=False)
class _Flight:
    demand: Demand
    task: Task
    charged: float
    suspect: bool = False  # of killing workers, so it runs with nothing else on the cluster
    worker: str = ""


class Pool:
    """Lives on the dispatcher's event loop; other threads only read its figures."""

    def __init__(self, link: Link, bundle_seconds: float) -> None:
        self.link = link
        self.bundle_seconds = bundle_seconds
        self.flying: dict[_Flight, asyncio.Task[None]] = {}
        self.tasks_done = self.tasks_retried = 0
        self.worker_seconds = 0.0
        self._client: Client | None = None
        self._demands: list[Demand] = []
        self._again: deque[_Flight] = deque()
        self._shares = Shares(credit=2 * bundle_seconds)
        self._scatter = Scatter()

    def add(self, demand: Demand) -> None:
        self._demands.append(demand)
        self.fill()

    def withdraw(self, demand: Demand) -> None:
        self._demands.remove(demand)
        self._again = deque(flight for flight in self._again if flight.demand is not demand)
        for flight in [flight for flight in self.flying if flight.demand is demand]:
            self.flying.pop(flight).cancel()
        self._scatter.release(demand)
        self.fill()

    def time_left(self, demand: Demand) -> float | None:
        threads = self.link.threads
        return work_until_done(demand, self._demands[:]) / threads if threads else None

    def cluster_changed(self) -> None:
        if self.link.client is not self._client:
            self._client = self.link.client
            for flight in list(self.flying):
                self.flying.pop(flight).cancel()
                self._retry(flight, "The scheduler was lost; what was in flight runs again.")
        self.fill()

    def fill(self) -> None:
        """Start tasks until the workers have enough, or there are no more."""
        threads = self.link.threads
        if self._client is None or any(flight.suspect for flight in self.flying):
            return
        while len(self.flying) < _TASKS_PER_THREAD * threads:
            if self._again and self._again[0].suspect and self.flying:
                return
            flight = self._again.popleft() if self._again else self._next_in_turn(threads)
            if flight is None:
                return
            flight.worker = self._least_busy_worker()
            self.flying[flight] = asyncio.create_task(self._fly(self._client, flight))
            if flight.suspect:
                return

    def _next_in_turn(self, threads: int) -> _Flight | None:
        for demand in self._shares.in_turn(self._demands):
            if task := demand.next_task(threads):
                expected = task.seconds or self.bundle_seconds
                self._shares.charge(demand.owner, expected)
                return _Flight(demand, task, expected)
        return None

    def _least_busy_worker(self) -> str:
        """Suggest a worker. Left alone, Dask would crowd tasks onto those that hold the inputs."""
        load = Counter(flight.worker for flight in self.flying)
        workers = self.link.workers
        return min(workers, key=lambda address: load.get(address, 0) / workers[address].threads)

    async def _fly(self, client: Client, flight: _Flight) -> None:
        try:
            timed = await self._compute(client, flight)
            self.tasks_done += 1
            self.worker_seconds += timed.seconds
            self._shares.correct(flight.demand.owner, timed.seconds - flight.charged)
            flight.task.finished(timed.result)
        except KilledWorker:
            self._blame(flight)
        except _LostError as error:
            log.info("A task was lost: %r", error.__cause__)
            self.link.stir()
            await asyncio.sleep(_PAUSE_BEFORE_RETRY)
            self._retry(flight, "Part of the cluster was lost; what was in flight runs again.")
        except Exception as error:
            flight.demand.fail(error)
        del self.flying[flight]
        self.fill()

    async def _compute(self, client: Client, flight: _Flight) -> Timed:
        task = flight.task
        call = pickle.dumps((task.function, task.arguments))
        inputs: list[Future] = []
        future = None
        try:
            for item in task.inputs:
                inputs.append(await self._scatter.place(client, flight.demand, item))
            future = client.submit(
                execute,
                fingerprint(),
                call,
                *inputs,
                key=(task.function.__name__, uuid.uuid4().hex),
                workers=[flight.worker],
                allow_other_workers=True,
            )
            return await future
        except (KilledWorker, SpecError, ServiceError):
            raise
        except Exception as error:
            raised = future is not None and future.status == "error"
            if raised and not isinstance(error, WrongWorkerError):
                raise TaskError(f"Computing {task.title} raised {error!r}.") from error
            self._scatter.distrust(inputs)
            raise _LostError from error
        finally:
            if future is not None:
                future.release()

    def _blame(self, flight: _Flight) -> None:
        """Dask blames every task that a dying worker held. Only one that ran alone is guilty."""
        if flight.suspect:
            message = (
                f"Computing {flight.task.title} kept killing its worker, even when run alone. "
                "The usual cause is too little memory: give workers more, or shrink the scenario."
            )
            flight.demand.fail(TaskError(message))
        else:
            flight.suspect = True
            self._retry(flight, "Workers kept dying; each task that they held now runs alone.")

    def _retry(self, flight: _Flight, message: str) -> None:
        self.tasks_retried += 1
        self._again.append(flight)
        flight.demand.note("retried", message)


class _LostError(Exception):
    """The cluster lost a task through no fault of the task's."""
