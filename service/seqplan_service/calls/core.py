"""The parts of a running service, and their starting and stopping."""

import logging
import secrets
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import ExitStack, closing
from sqlite3 import Connection
from typing import Self

from seqplan_service.catalogue import datasets, jobs, trash
from seqplan_service.catalogue.database import Database
from seqplan_service.catalogue.reserve import Reserve
from seqplan_service.cluster.link import Link
from seqplan_service.dispatch.dispatcher import Dispatcher
from seqplan_service.dispatch.pool import Pool
from seqplan_service.downloads.helpers import Helpers
from seqplan_service.errors import ForbiddenError, StartError, UnavailableError
from seqplan_service.premises import occupied
from seqplan_service.settings import ServiceSettings
from seqplan_service.store.storage import open_storage
from seqplan_service.views import Health, Job, User

log = logging.getLogger(__name__)

_REMOVAL_SECONDS = 5  # how long a deletion waits for the store, before it goes on unwatched


class Core:
    """What the calls on jobs, results and datasets all stand on."""

    def __init__(self, settings: ServiceSettings, link: Link | None = None) -> None:
        """A caller that has `occupied` the premises already passes their link."""
        self.settings = settings
        self._link = link
        self.database = Database(settings.catalogue_file)
        self._reserve = Reserve(self.database, settings.data_dir / "catalogue.reserve")
        self.helpers = Helpers(3)
        self._watchers: list[Callable[[str], None]] = []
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
            tasks_in_flight=len(pool.flying),
            tasks_done=pool.tasks_done,
            tasks_retried=pool.tasks_retried,
            worker_seconds=pool.worker_seconds,
        )

    def watch(self, callback: Callable[[str], None]) -> Callable[[], None]:
        """Call back, from any thread, with the id of each job that changes. Return the undoing."""
        self._watchers.append(callback)
        return lambda: self._watchers.remove(callback)

    def _start(self, started: ExitStack) -> None:
        link = self._link or started.enter_context(occupied(self.settings))
        self._storage = open_storage(self.settings)
        started.enter_context(closing(self.database)).migrate()
        with self.database.read() as connection:
            in_use = any(jobs.count_by_state(connection).values()) or datasets.exist(connection)
        self._storage.prepare(in_use)
        self._reserve.fill()
        started.callback(self._reserve.release)
        started.callback(self.helpers.close)
        pool = Pool(link, self.settings.bundle_seconds)
        self._dispatcher = Dispatcher(self.database, self._storage, pool, self._announce)
        self._dispatcher.start()
        started.callback(self._dispatcher.stop)

    def _announce(self, job_id: str) -> None:
        for callback in self._watchers[:]:
            try:
                callback(job_id)
            except Exception:
                log.exception("A watcher of jobs failed.")

    def _delete(self, forget: Callable[[Connection], None], path: str, job_id: str = "") -> None:
        """Take something out of the catalogue, and then its group out of the store."""

        def deletion(connection: Connection) -> None:
            forget(connection)
            trash.add(connection, path)

        try:
            self._reserve.commit(deletion)
            wait([self._dispatcher.discard(path, job_id)], _REMOVAL_SECONDS)
        finally:
            self._reserve.fill()


def new_id() -> str:
    """Make an id that YAML, shells and spreadsheets all take for a word."""
    return secrets.choice("abcdef") + secrets.token_hex(6)[1:]


def owns(user: User, owner: str) -> bool:
    return user.admin or user.name == owner


def visible_job(connection: Connection, user: User, job_id: str) -> Job:
    job = jobs.get(connection, job_id)
    if not (job.shared or owns(user, job.owner)):
        raise jobs.no_such_job(job_id)
    return job


def owned_job(connection: Connection, user: User, job_id: str) -> Job:
    job = visible_job(connection, user, job_id)
    if not owns(user, job.owner):
        raise ForbiddenError(f"Only its owner, {job.owner}, may change this job.")
    return job
