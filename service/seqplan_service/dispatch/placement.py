"""Which worker has room for a task.

A worker runs one task at a time, but starts the next beside one that is overdue, so that no long
task holds up the others. It is therefore given only tasks that fit in its memory together.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from seqplan_service.cluster.link import Member
from seqplan_service.cluster.remote import OVERDUE_SECONDS
from seqplan_service.dispatch.tasks import Demand, Task
from seqplan_workers.engine.sizing import IDLE_WORKER

DEATHS_TO_SUSPECT = 2
# One runs while the next waits beside it. With more, a newcomer would wait behind them.
_PLACES_PER_THREAD = 2


@dataclass(eq=False)
class Flight:
    """A task, from when the pool takes it until it is done."""

    demand: Demand
    task: Task
    charged: float
    goes_first: bool  # it takes a worker's spare place, ahead of the task that waits there
    worker: str = ""
    name: str = ""  # of this attempt
    overdue: bool = False
    compiling: bool = False
    attempts: int = 0
    deaths: int = 0  # of workers that held it

    @property
    def suspect(self) -> bool:
        """A suspect has a worker to itself."""
        return self.deaths >= DEATHS_TO_SUSPECT

    def places(self, owner: str) -> int:
        """Return how many of its worker's places it takes from an owner's further tasks."""
        if self.overdue and owner != self.demand.owner:
            return 0
        is_short = not self.overdue and (self.task.seconds or math.inf) < OVERDUE_SECONDS
        return 1 if is_short else _PLACES_PER_THREAD


class Placement:
    """The workers and what they hold, for one round of handing out tasks."""

    def __init__(self, workers: Mapping[str, Member], flying: Iterable[Flight]) -> None:
        self._workers = workers
        self._held: dict[str, list[Flight]] = {address: [] for address in workers}
        for flight in flying:
            self._held.get(flight.worker, []).append(flight)
        self._open: dict[tuple[str, bool], list[str]] = {}

    def open_to(self, owner: str, goes_first: bool) -> list[str]:
        """List the workers that have a place for an owner's task."""
        if (owner, goes_first) not in self._open:
            self._open[owner, goes_first] = [
                address
                for address, held in self._held.items()
                if sum(flight.places(owner) for flight in held)
                < (_PLACES_PER_THREAD + goes_first) * self._workers[address].threads
            ]
        return self._open[owner, goes_first]

    def place(self, flight: Flight) -> bool:
        """Give a flight the least busy worker that can take it, and tell whether there is one.

        If there is none, one worker takes nothing more, or small tasks would keep it out for good.
        """
        places = self.open_to(flight.demand.owner, flight.goes_first)
        fitting = [address for address in places if self._fits(flight, address)]
        self._open = {}
        if fitting:
            flight.worker = min(fitting, key=self._load)
            self._held[flight.worker].append(flight)
        elif prompt := [a for a, held in self._held.items() if not any(f.overdue for f in held)]:
            del self._held[min(prompt, key=self._load)]
        return bool(fitting)

    def _fits(self, flight: Flight, address: str) -> bool:
        together = [flight, *self._held[address]]
        needed = IDLE_WORKER + sum(each.demand.memory - IDLE_WORKER for each in together)
        is_roomy = needed <= (self._workers[address].memory or math.inf)
        return len(together) == 1 or (is_roomy and not any(each.suspect for each in together))

    def _load(self, address: str) -> float:
        return len(self._held[address]) / self._workers[address].threads
