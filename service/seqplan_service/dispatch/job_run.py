"""One stretch of a job's running. It starts from the catalogue, so a restart is nothing special."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from seqplan_service.dispatch import work
from seqplan_service.dispatch.inputs import StudyInputs
from seqplan_service.dispatch.kept_counts import kept_replicates, matrix_bytes
from seqplan_service.dispatch.lanes import Lanes
from seqplan_service.dispatch.pool import TaskPool
from seqplan_service.dispatch.result_writer import ResultWriter
from seqplan_service.dispatch.tasks import Demand, Task
from seqplan_service.store.groups import encode_prepared
from seqplan_service.store.paths import counts_path, prepared_path
from seqplan_service.store.pieces import Piece
from seqplan_service.store.storage import Files
from seqplan_workers.engine.sizing import memory_needed
from seqplan_workers.models.base import Prepared

# A slow store must slow the job down, not fill the service's memory.
_MOST_UNSAVED_PIECES = 1000
_MOST_UNSAVED_MATRIX_BYTES = 256 * 2**20


class JobRun(Demand):
    """Prepares the models, then runs the bundles, drawing each kept matrix as it falls due."""

    def __init__(self, writer: ResultWriter, inputs: StudyInputs, pool: TaskPool) -> None:
        self.owner = writer.job.owner
        self.timed = False  # whether `seconds_left` is measured yet
        self.started = False
        self._writer, self._inputs, self._pool = writer, inputs, pool
        self._study = study = writer.study
        self.memory = memory_needed(study)
        inputs.use_stored(writer.committed.path, writer.groups)
        self._to_prepare = deque(inputs.missing)
        self._lanes = Lanes(study, inputs, pool.bundle_seconds, self._piece_arrived)
        self._planned = writer.committed.done.copy()

        self._kept, self._matrix_bytes = kept_replicates(study), matrix_bytes(study)
        self._matrices_planned = np.zeros_like(self._kept)
        self._to_draw: deque[tuple[int, int]] = deque()
        self._unsaved_matrices: dict[str, int] = {}  # their sizes, by path

        self._news = asyncio.Event()
        self._pieces: list[Piece] = []
        self._prepared: dict[str, Prepared] = {}
        self._matrices: dict[str, Files] = {}
        self._events: list[tuple[str, str]] = []
        self._error: Exception | None = None
        self._plan()

    async def run(self, changed: Callable[[], None]) -> None:
        """Return when everything is computed and committed, or raise what stopped it."""
        self._pool.add(self)
        try:
            while not self._complete():
                await self._news.wait()
                self._news.clear()
                await self._save_arrivals()
                if self._error:
                    raise self._error
                self._plan()
                self._pool.fill()
                changed()
        finally:
            self._pool.withdraw(self)

    def next_task(self, threads: int) -> Task | None:
        if self._error or len(self._pieces) > _MOST_UNSAVED_PIECES:
            return None
        task: Task | None
        if self._to_prepare:
            task = self._inputs.preparing(self._to_prepare.popleft(), self._model_arrived)
        elif self._inputs.missing:
            return None
        else:
            task = self._next_matrix(threads) or self._lanes.next_task(threads)
        if task and not self.started:
            self.started = True
            self.note("running", "The workers have started on it.")
        return task

    def fail(self, error: Exception) -> None:
        self._error = self._error or error
        self._news.set()

    def note(self, kind: str, message: str) -> None:
        if (kind, message) not in self._events:
            self._events.append((kind, message))
            self._news.set()

    def _complete(self) -> bool:
        reached = (self._writer.committed.done >= self._writer.goal).all()
        return bool(reached) and not (self._to_draw or self._unsaved_matrices)

    def _plan(self) -> None:
        """Queue whatever the latest commit has made due."""
        writer, done = self._writer, self._writer.committed.done
        self._lanes.add(self._gaps())
        self._planned = writer.goal.copy()
        due = np.minimum(self._kept, done)
        self._to_draw += (
            (scenario, replicate)
            for scenario in np.flatnonzero(self._matrices_planned < due).tolist()
            for replicate in range(self._matrices_planned[scenario], due[scenario])
            if counts_path(scenario, replicate) not in writer.groups
        )
        self._matrices_planned = due
        seconds = self._lanes.seconds_for(writer.furthest - done)
        self.timed, self.seconds_left = seconds is not None, seconds or 0.0

    def _gaps(self) -> Iterator[tuple[int, int, int]]:
        """Yield each (scenario, start, stop) that is newly wanted and not done before a restart."""
        goal = self._writer.goal
        wanted = np.flatnonzero(self._planned < goal).tolist()
        held = defaultdict(list)
        for piece in self._writer.ahead if wanted else ():
            for scenario in piece.scenarios.tolist():
                held[scenario].append((piece.start, piece.stop))
        for scenario in wanted:
            start, end = int(self._planned[scenario]), int(goal[scenario])
            for first, stop in [*sorted(held[scenario]), (end, end)]:
                if start < first:
                    yield scenario, start, first
                start = max(start, stop)

    def _next_matrix(self, threads: int) -> Task | None:
        unsaved = self._unsaved_matrices
        busy = len(unsaved) >= 4 * threads or sum(unsaved.values()) > _MOST_UNSAVED_MATRIX_BYTES
        if busy or not self._to_draw:
            return None
        scenario, replicate = self._to_draw.popleft()
        path = counts_path(scenario, replicate)
        unsaved[path] = int(self._matrix_bytes[scenario])
        return Task(
            work.counts_files,
            (work.narrowed(self._study, scenario), replicate, path),
            self._inputs.of([scenario]),
            f"the counts of replicate {replicate} of scenario {scenario}",
            partial(self._matrix_arrived, path),
            seconds=self._pool.bundle_seconds / 10,
        )

    def _piece_arrived(self, piece: Piece) -> None:
        self._pieces.append(piece)
        self._news.set()

    def _model_arrived(self, name: str, prepared: Prepared) -> None:
        self._prepared[name] = prepared
        self._news.set()

    def _matrix_arrived(self, path: str, files: Files) -> None:
        self._matrices[path] = files
        self._news.set()

    async def _save_arrivals(self) -> None:
        pieces, prepared, matrices = self._pieces, self._prepared, self._matrices
        events = self._events
        self._pieces, self._prepared, self._matrices, self._events = [], {}, {}, []

        def save() -> None:
            groups = dict(matrices)
            for name, arrays in prepared.items():
                groups[prepared_path(name)] = encode_prepared(prepared_path(name), name, arrays)
            self._writer.record(pieces, groups, events)

        if pieces or prepared or matrices or events:
            await asyncio.to_thread(save)
        self._inputs.use_stored(self._writer.committed.path, self._writer.groups)
        for path in matrices:
            del self._unsaved_matrices[path]
