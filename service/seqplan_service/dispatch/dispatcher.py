"""The thread that brings every job to the state that the catalogue asks for."""

import asyncio
import logging
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from contextvars import Context
from typing import Any, TypeVar

from seqplan_service.cancellation import tied
from seqplan_service.catalogue import advice, jobs, trash
from seqplan_service.catalogue.database import Database
from seqplan_service.cluster.link import Link
from seqplan_service.dispatch.advice_stage import AdviceStage
from seqplan_service.dispatch.inputs import StudyInputs
from seqplan_service.dispatch.job_run import JobRun
from seqplan_service.dispatch.pool import TaskPool
from seqplan_service.dispatch.result_writer import ResultWriter, SupersededError
from seqplan_service.dispatch.tasks import TaskError
from seqplan_service.errors import (
    ComputingError,
    NotFoundError,
    OutdatedError,
    ServiceError,
    UnavailableError,
)
from seqplan_service.store.storage import Storage
from seqplan_service.views import Job, State
from seqplan_workers.arrays import Array, Floats
from seqplan_workers.classifiers.threshold import Targets
from seqplan_workers.engine.version import SCIENCE_VERSION
from seqplan_workers.errors import SpecError
from seqplan_workers.study import Scenario

log = logging.getLogger(__name__)
Result = TypeVar("Result")

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 10.0


def require_same_science(job: Job, action: str) -> None:
    """Results of two science versions never meet in one job."""
    if job.science_version != SCIENCE_VERSION:
        raise OutdatedError(
            f"This job was made with science version {job.science_version}, and this seqplan has "
            f"version {SCIENCE_VERSION}, which gives other results. So it cannot be {action}. "
            f"Its results still open; to run its spec afresh, POST /v1/jobs/{job.id}/rerun."
        )


class Dispatcher:
    """Its public methods may be called from any thread."""

    def __init__(
        self,
        database: Database,
        storage: Storage,
        pool: TaskPool,
        advising: AdviceStage,
        changed: Callable[[str], None],
    ) -> None:
        self.pool = pool
        self.holds: dict[str, str] = {}  # by job: why its results cannot be kept just now
        self._database, self._storage = database, storage
        self._advising = advising
        self.announce = changed
        self._tending: dict[str, asyncio.Task[None]] = {}
        self._stale: set[str] = set()
        self._runs: dict[str, JobRun] = {}
        self._runner = asyncio.Runner(loop_factory=asyncio.SelectorEventLoop)
        self._loop = self._runner.get_loop()
        self._stopping = asyncio.Event()
        self._thread = threading.Thread(target=self._work, name="dispatcher", daemon=True)

    @property
    def link(self) -> Link:
        return self.pool.link

    def start(self) -> None:
        with self._database.read() as connection:
            unsettled, unowned = jobs.unsettled(connection), trash.paths(connection)
        self._thread.start()
        for job_id in unsettled:
            self.refresh(job_id)
        for path in unowned:
            self.discard(path)

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    def refresh(self, job_id: str) -> None:
        """Act on a change to a job's record."""
        self._loop.call_soon_threadsafe(self._refresh, job_id)

    def discard(self, path: str, job_id: str = "") -> Future[None]:
        """Remove a group that is in the trash, after stopping its job's writer."""
        return asyncio.run_coroutine_threadsafe(self._discard(path, job_id), self._loop)

    def wait_for(
        self, request: Coroutine[Any, Any, Result], timeout: float | None = None
    ) -> Result:
        limited = asyncio.wait_for(request, timeout)
        try:
            return tied(asyncio.run_coroutine_threadsafe(limited, self._loop)).result()
        except CancelledError:
            raise UnavailableError("The service is stopping.") from None

    def simulate(
        self,
        owner: str,
        job_id: str,
        scenarios: list[Scenario],
        pipeline: int,
        replicates: range,
        targets: Targets | None,
    ) -> tuple[Floats, Array]:
        """Run the fresh replicates that advice on a job asks for, in this user's turn."""
        fresh = self._advising.fresh_replicates(
            owner, job_id, scenarios, pipeline, replicates, targets
        )
        return self.wait_for(fresh)

    def with_outlook(self, job: Job) -> Job:
        """Add what only the running service knows: the time left, or the cause of a wait."""
        if job.state.finished:
            return job
        run, seconds_left = self._runs.get(job.id), None
        waiting = self.holds.get(job.id) or self.link.problem
        if run and not waiting:
            seconds_left = self.pool.time_left(run) if run.timed else None
            waiting = None if run.started else "Waiting for its turn on the workers."
        compiling = run is not None and self.pool.is_compiling(run)
        outlook = {"waiting": waiting, "seconds_left": seconds_left, "compiling": compiling}
        return job.model_copy(update=outlook)

    def _work(self) -> None:
        with self._runner:
            self._runner.run(self._serve())

    async def _serve(self) -> None:
        connected = asyncio.create_task(self.link.keep(self._cluster_changed))
        await self._stopping.wait()
        for task in (*self._tending.values(), connected):
            task.cancel()
        await asyncio.wait([connected])

    def _cluster_changed(self) -> None:
        self.pool.cluster_changed()
        for job_id in self._tending:
            self.announce(job_id)

    def _refresh(self, job_id: str) -> None:
        self._stale.add(job_id)
        if run := self._runs.get(job_id):
            run.fail(SupersededError())
        self._advising.interrupt(job_id)
        if job_id not in self._tending:
            # In a context of its own: a job outlasts the request that told of it.
            self._tending[job_id] = asyncio.create_task(self._tend(job_id), context=Context())

    async def _tend(self, job_id: str) -> None:
        pause, last_reason = _FIRST_PAUSE, None
        try:
            while job_id in self._stale:
                self._stale.remove(job_id)
                try:
                    await self._reconcile(job_id)
                except UnavailableError as error:
                    reason = self.holds[job_id] = f"{error} The job goes on once that is mended."
                    if reason != last_reason:
                        await asyncio.to_thread(self._log_hold, job_id, reason)
                    self.announce(job_id)
                    await asyncio.sleep(pause)
                    pause, last_reason = min(2 * pause, _LONGEST_PAUSE), reason
                    self._stale.add(job_id)
        finally:
            self.holds.pop(job_id, None)
            del self._tending[job_id]
            self.announce(job_id)

    async def _reconcile(self, job_id: str) -> None:
        try:
            await self._advance(job_id)
        except NotFoundError:
            return
        except SupersededError:
            self._stale.add(job_id)
        except Exception as error:
            if isinstance(error, UnavailableError) and not isinstance(error, ComputingError):
                raise
            if await asyncio.to_thread(self._fail, job_id, error):
                self.announce(job_id)
                self._stale.add(job_id)  # to store what it had computed

    async def _advance(self, job_id: str) -> None:
        writer = await asyncio.to_thread(ResultWriter, self._database, self._storage, job_id)
        if not writer.job.state.finished:
            require_same_science(writer.job, "resumed")
            if job_id in self.holds:
                await asyncio.to_thread(writer.flush)  # compute no more until it can be kept
            run = await asyncio.to_thread(self._open_run, writer)
            if self.holds.pop(job_id, None):
                run.note("released", "Results can be kept again.")
            if job_id in self._stale:
                return
            self._runs[job_id] = run
            try:
                await run.run(lambda: self.announce(job_id))
            finally:
                del self._runs[job_id]
        if job_id in self._stale:
            return
        await self._advising.run(writer.job, self.simulate)
        await asyncio.to_thread(writer.close)
        log.info("Job %s is finished and stored.", job_id)

    def _open_run(self, writer: ResultWriter) -> JobRun:
        return JobRun(writer, StudyInputs(self._database, self._storage, writer.study), self.pool)

    def _fail(self, job_id: str, error: Exception) -> bool:
        """Fail a job, and tell whether it was still unfinished."""
        foreseen = isinstance(error, ServiceError | SpecError | TaskError)
        reason = str(error) if foreseen else f"The service met an unexpected error: {error!r}."
        traced = error.__cause__ or not foreseen
        log.error("Job %s: %s", job_id, reason, exc_info=error if traced else None)
        with suppress(NotFoundError), self._database.write() as connection:
            unfinished = not jobs.get(connection, job_id).state.finished
            jobs.finish(connection, job_id, State.FAILED, reason)
            advice.give_up(connection, job_id, reason)
            return unfinished
        return False

    def _log_hold(self, job_id: str, reason: str) -> None:
        log.warning("Job %s is held: %s", job_id, reason)
        with suppress(UnavailableError), self._database.write() as connection:
            jobs.log(connection, job_id, "held", reason)

    async def _discard(self, path: str, job_id: str) -> None:
        if job_id:
            self._refresh(job_id)
            await asyncio.wait([self._tending[job_id]])
        while True:
            with suppress(UnavailableError):
                return await asyncio.to_thread(trash.destroy, self._database, self._storage, path)
            await asyncio.sleep(_LONGEST_PAUSE)
