"""Work that a request waits for, and that no job keeps. It takes its turn like any other."""

import asyncio
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from seqplan_service.dispatch import work
from seqplan_service.dispatch.inputs import StudyInputs
from seqplan_service.dispatch.lanes import Lanes, lanes_of, sizes_of
from seqplan_service.dispatch.pool import TaskPool
from seqplan_service.dispatch.tasks import Demand, Task, TaskError
from seqplan_service.errors import ComputingError, UnavailableError
from seqplan_service.store.pieces import Piece
from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.engine.bundle import Bundle
from seqplan_workers.engine.counts import Counts, CountsPart
from seqplan_workers.engine.sizing import memory_needed
from seqplan_workers.models.base import Prepared
from seqplan_workers.study import Study

_MOST_SECONDS_WITHOUT_WORKERS = 30
_TIMED_LANES = 8
_TRIAL_SECONDS = 3  # of a longer lane, only some scenarios are timed


class RequestTasks(Demand):
    """One request's use of the workers, for one study."""

    def __init__(self, pool: TaskPool, owner: str, study: Study, inputs: StudyInputs) -> None:
        self.owner, self.memory = owner, memory_needed(study)
        self._pool, self._study, self._inputs = pool, study, inputs
        self._tasks: deque[Task] = deque()
        self._lanes: Lanes | None = None
        self._results: list[Any] = []
        self._error: Exception | None = None
        self._news = asyncio.Event()

    async def counts(
        self,
        scenario: int,
        replicate: int,
        part: CountsPart,
        genes: Sequence[int] | Indices | None,
        block: int,
    ) -> Counts:
        await self._prepare([scenario])
        arguments = (work.narrowed(self._study, scenario), replicate, part, genes, block)
        inputs = self._inputs.of([scenario])
        return (await self._run([Task(work.counts, arguments, inputs, "counts", self._keep)]))[0]

    async def scores(self, replicates: range) -> tuple[Floats, Array]:
        """Run a study of one pipeline: values and status, as replicate × scenario × metric."""
        scenarios = range(len(self._study.scenarios))
        await self._prepare(scenarios)
        self._lanes = Lanes(self._study, self._inputs, self._pool.bundle_seconds, self._keep)
        self._lanes.add((scenario, replicates.start, replicates.stop) for scenario in scenarios)
        shape = (len(replicates), len(scenarios), len(self._study.metrics))
        pieces: list[Piece] = await self._until(
            lambda pieces: sum(piece.outcomes.status.size for piece in pieces) == np.prod(shape)
        )
        values, status = np.empty(shape), np.empty(shape, np.int8)
        for piece in pieces:
            rows = slice(piece.start - replicates.start, piece.stop - replicates.start)
            values[rows, piece.scenarios] = piece.outcomes.values[:, :, 0]
            status[rows, piece.scenarios] = piece.outcomes.status[:, :, 0]
        return values, status

    async def replicate_seconds(self) -> float:
        """Measure one replicate of the whole grid, from lanes of every size among its own."""
        sizes = sizes_of(self._study)
        wanted = ((scenario, 0, 1) for scenario in range(len(sizes)))
        lanes = [np.array(lane.scenarios) for lane in lanes_of(self._study, wanted)]
        lanes.sort(key=lambda lane: sizes[lane].sum())
        picks = _spread(len(lanes), _TIMED_LANES)
        samples = [lanes[pick] for pick in picks]
        await self._prepare([scenario for sample in samples for scenario in sample.tolist()])
        if len(widest := max(samples, key=len)) > 1:
            (rate,) = await self._rates([widest[:1]])
            room = [_TRIAL_SECONDS / (rate * sizes[sample].mean()) for sample in samples]
            samples = [s[_spread(len(s), int(n))] for s, n in zip(samples, room, strict=True)]
        rates = np.interp(range(len(lanes)), picks, await self._rates(samples))
        return float(rates @ [sizes[lane].sum() for lane in lanes])

    def next_task(self, threads: int) -> Task | None:
        if self._tasks:
            return self._tasks.popleft()
        return self._lanes.next_task(threads) if self._lanes else None

    def fail(self, error: Exception) -> None:
        self._error = ComputingError(str(error)) if isinstance(error, TaskError) else error
        self._news.set()

    async def _rates(self, samples: list[Array]) -> list[float]:
        """Time a replicate of each set of scenarios, in seconds for a value."""

        def timing(at: int, scenarios: list[int]) -> Task:
            return Task(
                work.time_replicate,
                (Bundle.of(self._study, scenarios, range(1)),),
                self._inputs.of(scenarios),
                f"a trial of scenario {scenarios[0]}",
                lambda seconds: self._keep((at, seconds)),
            )

        timed = await self._run([timing(at, each.tolist()) for at, each in enumerate(samples)])
        sizes = sizes_of(self._study)
        return [seconds / sizes[samples[at]].sum() for at, seconds in sorted(timed)]

    async def _prepare(self, scenarios: Sequence[int]) -> None:
        def use(name: str, prepared: Prepared) -> None:
            self._inputs.use(name, uuid.uuid4().hex, lambda: prepared)
            self._keep(name)

        names = self._inputs.missing_for(scenarios)
        await self._run([self._inputs.preparing(name, use) for name in names])

    async def _run(self, tasks: list[Task]) -> list[Any]:
        self._tasks += tasks
        return await self._until(lambda results: len(results) == len(tasks))

    def _keep(self, result: Any) -> None:
        self._results.append(result)
        self._news.set()

    async def _until(self, enough: Callable[[list[Any]], bool]) -> list[Any]:
        self._results = []
        self._pool.add(self)
        try:
            while not enough(self._results):
                try:
                    await asyncio.wait_for(self._news.wait(), _MOST_SECONDS_WITHOUT_WORKERS)
                except TimeoutError:
                    if problem := self._pool.link.problem:
                        raise UnavailableError(f"This needs a worker. {problem}") from None
                self._news.clear()
                if self._error:
                    raise self._error
            return self._results
        finally:
            self._pool.withdraw(self)


def _spread(length: int, count: int) -> Array:
    """Pick at most that many positions, and at least one, evenly from first to last."""
    return np.linspace(0, length - 1, max(1, min(count, length))).round().astype(int)
