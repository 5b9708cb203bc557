"""A job's results, its count matrices, and fresh replicates of it."""

from collections.abc import Sequence

from seqplan_service.catalogue import datasets, documents, progress
from seqplan_service.catalogue.database import Database
from seqplan_service.catalogue.job_view import ResultsSource, TrainingSource
from seqplan_service.dispatch.dispatcher import Dispatcher, require_same_science
from seqplan_service.dispatch.inputs import StudyInputs, dataset_gone
from seqplan_service.dispatch.request_tasks import RequestTasks
from seqplan_service.errors import ConflictError, ForbiddenError, NotFoundError
from seqplan_service.jobs.access import visible_job
from seqplan_service.settings import ServiceSettings
from seqplan_service.store.groups import decode_counts
from seqplan_service.store.paths import counts_path, job_path
from seqplan_service.store.storage import Storage
from seqplan_service.views import Job, State, User
from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.classifiers.threshold import Targets
from seqplan_workers.engine.counts import Counts, CountsPart
from seqplan_workers.study import Scenario


class Results:
    def __init__(
        self,
        settings: ServiceSettings,
        database: Database,
        storage: Storage,
        dispatcher: Dispatcher,
    ) -> None:
        self._settings, self._database, self._storage = settings, database, storage
        self._dispatcher = dispatcher

    def source(self, user: User, job_id: str) -> ResultsSource:
        with self._database.read() as connection:
            job = visible_job(connection, user, job_id)
        return ResultsSource(self._settings, job_id, job.revision, _may_see_samples(user, job))

    def training(self, user: User, job_id: str) -> TrainingSource:
        """The way to what a classifier is made from: a finished job, and its owner's samples."""
        with self._database.read() as connection:
            job = visible_job(connection, user, job_id)
            _require_samples(user, job)
            if job.state is not State.SUCCEEDED:
                message = f"A model comes from a finished job, and this one's state is {job.state}."
                raise ConflictError(f"{message} Wait for it, or resume it.")
            require_same_science(job, "fitted to all its samples")
            if gone := [name for name in job.datasets if not datasets.exists(connection, name)]:
                raise dataset_gone(gone[0])
            places = tuple((name, datasets.whereabouts(connection, name)) for name in job.datasets)
        return TrainingSource(ResultsSource(self._settings, job_id, job.revision, True), places)

    def counts(
        self,
        user: User,
        job_id: str,
        scenario: int,
        replicate: int,
        part: CountsPart = "study",
        genes: Sequence[int] | Indices | None = None,
        block: int = 0,
    ) -> Counts:
        """Return a block of a replicate's matrix: from the store, or else drawn again."""
        with self._database.read() as connection:
            job = visible_job(connection, user, job_id)
            _require_samples(user, job)
            _require_index("scenario", scenario, job.scenarios)
            done = progress.done(connection, job_id)[scenario]
            planned = done if job.state is State.SUCCEEDED else job.replicates
            _require_index("replicate", replicate, planned)
            path = counts_path(scenario, replicate)
            is_kept = path in progress.groups(connection, job_id)
        if is_kept and part == "study" and genes is None:
            with self._storage.group(f"{job_path(job_id)}/{path}") as group:
                return decode_counts(group, block)
        require_same_science(job, "drawn again")
        drawing = self._request_tasks(user, job).counts(scenario, replicate, part, genes, block)
        return self._dispatcher.wait_for(drawing)

    def simulate(
        self,
        user: User,
        job_id: str,
        scenarios: list[Scenario],
        pipeline: int,
        replicates: range,
        targets: Targets | None,
    ) -> tuple[Floats, Array]:
        """Run the fresh replicates of advice that the job will not keep."""
        with self._database.read() as connection:
            job = visible_job(connection, user, job_id)
        require_same_science(job, "confirmed on fresh replicates")
        return self._dispatcher.simulate(
            user.name, job_id, scenarios, pipeline, replicates, targets
        )

    def _request_tasks(self, user: User, job: Job) -> RequestTasks:
        with self._database.read() as connection:
            study, groups = documents.study(connection, job.id), progress.groups(connection, job.id)
        inputs = StudyInputs(self._database, self._storage, study)
        inputs.use_stored(job_path(job.id), groups)
        return RequestTasks(self._dispatcher.pool, user.name, study, inputs)


def _may_see_samples(user: User, job: Job) -> bool:
    return not job.datasets or user.acts_for(job.owner)


def _require_samples(user: User, job: Job) -> None:
    if not _may_see_samples(user, job):
        raise ForbiddenError("Sharing a job shares its results, but not its dataset.")


def _require_index(kind: str, index: int, count: int) -> None:
    if not 0 <= index < count:
        raise NotFoundError(f"There is no {kind} {index}: they are numbered 0 to {count - 1}.")
