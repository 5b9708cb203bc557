"""A running service: its parts, put together, started and stopped."""

import shutil
from contextlib import ExitStack, closing
from typing import Self

from seqplan_service.catalogue import datasets, jobs
from seqplan_service.catalogue.database import Database
from seqplan_service.catalogue.deletions import Deletions
from seqplan_service.catalogue.reserve import Reserve
from seqplan_service.cluster.link import Link
from seqplan_service.datasets.datasets import Datasets
from seqplan_service.dispatch.advice_stage import AdviceStage
from seqplan_service.dispatch.dispatcher import Dispatcher
from seqplan_service.dispatch.pool import TaskPool
from seqplan_service.errors import StartError, UnavailableError
from seqplan_service.helpers import Helpers
from seqplan_service.jobs.jobs import Jobs
from seqplan_service.jobs.results import Results
from seqplan_service.jobs.watchers import Watchers
from seqplan_service.settings import ServiceSettings
from seqplan_service.startup import started_up
from seqplan_service.store.storage import open_storage
from seqplan_service.views import Health


class Service:
    """`jobs`, `results` and `datasets`, between `start()` and `stop()` or in a `with` block.

    Their calls block, are safe from any thread, and take the user who is asking. A refusal is a
    `ServiceError`, or a `SpecError` for a bad spec or file. What belongs to others is not found.
    """

    jobs: Jobs
    results: Results
    datasets: Datasets

    def __init__(
        self, settings: ServiceSettings, link: Link | None = None, helpers: Helpers | None = None
    ) -> None:
        """A caller that has `started_up` already passes its link, and any helpers that it has."""
        self.settings = settings
        self.database = Database(settings.catalogue_file)
        self.reserve = Reserve(self.database, settings.data_dir / "catalogue.reserve")
        # For uploads. It is emptied at every start, so its name must be no folder's of a user.
        self.scratch = settings.data_dir / "seqplan-scratch"
        self.helpers = helpers or Helpers()
        self.watchers = Watchers()
        self._link = link
        self._running = ExitStack()

    def start(self) -> None:
        """Take the data folder and resume its jobs. The workers join a moment later."""
        with ExitStack() as started:
            try:
                self._start(started)
            except (OSError, UnavailableError) as error:
                raise StartError(f"The service cannot start: {error}") from error
            self._running = started.pop_all()

    def stop(self) -> None:
        """Stop at once. What was in flight runs again after the next start."""
        self._running.close()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def health(self) -> Health:
        pool, link = self._dispatcher.pool, self._dispatcher.link
        with self.database.read() as connection:
            by_state = jobs.count_by_state(connection)
        problems = {link.problem, *self._dispatcher.holds.copy().values()}
        return Health(
            problems=sorted(filter(None, problems)),
            workers=len(link.workers),
            jobs=by_state,
            busy_helpers=self.helpers.busy,
            tasks_in_flight=len(pool.flying),
            tasks_done=pool.tasks_done,
            tasks_retried=pool.tasks_retried,
            worker_seconds=pool.worker_seconds,
        )

    def _start(self, started: ExitStack) -> None:
        settings, database = self.settings, self.database
        link = self._link or started.enter_context(started_up(settings))
        storage = open_storage(settings)
        started.enter_context(closing(database)).migrate()
        with database.read() as connection:
            in_use = any(jobs.count_by_state(connection).values()) or datasets.exist(connection)
        storage.prepare(in_use)
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(mode=0o700, exist_ok=True)
        self.reserve.fill()
        started.callback(self.reserve.release)
        started.callback(self.helpers.close)
        pool = TaskPool(link, settings.bundle_seconds)
        advising = AdviceStage(settings, database, storage, pool, self.helpers)
        dispatcher = Dispatcher(database, storage, pool, advising, self.watchers.announce)
        self._dispatcher = dispatcher
        deletions = Deletions(self.reserve, dispatcher.discard)
        self.datasets = Datasets(settings, database, storage, self.helpers, deletions)
        self.jobs = Jobs(settings, database, storage, dispatcher, self.datasets, deletions)
        self.results = Results(settings, database, storage, dispatcher)
        dispatcher.start()
        started.callback(dispatcher.stop)
