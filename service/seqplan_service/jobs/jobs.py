"""Submitting jobs, following them and changing them."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pprint import saferepr
from sqlite3 import Connection
from typing import Any

from seqplan_service.catalogue import advice, datasets, documents, jobs, progress
from seqplan_service.catalogue.database import Database, new_id
from seqplan_service.catalogue.deletions import Deletions
from seqplan_service.datasets.datasets import Datasets
from seqplan_service.datasets.spec_fields import expand_with_donors
from seqplan_service.dispatch.dispatcher import Dispatcher, require_same_science
from seqplan_service.dispatch.inputs import StudyInputs, dataset_gone
from seqplan_service.dispatch.request_tasks import RequestTasks
from seqplan_service.errors import ConflictError, NotFoundError, UnavailableError
from seqplan_service.jobs.access import owned_job, visible_job
from seqplan_service.jobs.asking import check_advice_section, completed
from seqplan_service.jobs.needs import check_memory, usage_of
from seqplan_service.quotas import check_usage
from seqplan_service.settings import ServiceSettings
from seqplan_service.store.groups import whole
from seqplan_service.store.paths import dataset_path, job_path
from seqplan_service.store.redaction import shared_spec
from seqplan_service.store.storage import Storage
from seqplan_service.views import Estimate, Event, Job, Page, State, User
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.engine.sizing import memory_needed
from seqplan_workers.engine.version import SCIENCE_VERSION, versions
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.spec.advice import AdviceRequest
from seqplan_workers.spec.compatibility import check_gene_lists
from seqplan_workers.spec.expand import no_datasets
from seqplan_workers.spec.limits import check_size
from seqplan_workers.study import Study

_MEASURING_SECONDS = 60


class Jobs:
    def __init__(
        self,
        settings: ServiceSettings,
        database: Database,
        storage: Storage,
        dispatcher: Dispatcher,
        datasets: Datasets,
        deletions: Deletions,
    ) -> None:
        self._settings, self._database, self._storage = settings, database, storage
        self._dispatcher, self._datasets, self._deletions = dispatcher, datasets, deletions

    def submit(
        self, user: User, document: Mapping[str, Any], idempotency_key: str | None = None
    ) -> Job:
        """Queue a spec. With a key that was used before, return the job that it made then."""
        request_hash = hashlib.sha256(saferepr(document).encode()).hexdigest()
        with self._database.read() as connection:
            earlier = _earlier(connection, user, idempotency_key, request_hash)
        if earlier:
            return self._dispatcher.with_outlook(earlier)
        study = self.resolve(user, document)
        kept, job_id = self._documents_of(user, study), new_id()
        usage = usage_of(study, sum(len(kept[name]) for name in kept if name != "study"))
        with self._database.write() as connection:
            if earlier := _earlier(connection, user, idempotency_key, request_hash):
                return self._dispatcher.with_outlook(earlier)
            _require_datasets(connection, study)
            check_usage(self._settings, jobs.usage(connection, user.name), usage)
            jobs.insert(
                connection,
                job_id,
                user.name,
                study,
                results=usage.queued_results,
                disk_bytes=usage.disk_bytes,
                science_version=SCIENCE_VERSION,
                idempotency_key=idempotency_key,
                request_hash=request_hash,
            )
            for name, body in kept.items():
                documents.put(connection, job_id, name, body)
            if "advice" in study.spec:
                advice.ask(connection, job_id)
            progress.begin(connection, job_id, len(study.scenarios))
            jobs.log(connection, job_id, "queued", f"Submitted by {user.name}.")
        return self._changed(user, job_id)

    def estimate(self, user: User, document: Mapping[str, Any], measure: bool = True) -> Estimate:
        """Say what a spec would take. Its run time is measured on the workers, if asked for."""
        study = self.resolve(user, document)
        usage, link, cpu_seconds = usage_of(study), self._dispatcher.link, None
        if measure and (link.workers or (link.local and link.local.workers)):
            inputs = StudyInputs(self._database, self._storage, study)
            trial = RequestTasks(
                self._dispatcher.pool, user.name, study, inputs
            ).replicate_seconds()
            with suppress(TimeoutError, UnavailableError):
                seconds = self._dispatcher.wait_for(trial, _MEASURING_SECONDS)
                cpu_seconds = seconds * float(study.replicates_by_scenario.mean())
        return Estimate(
            scenarios=[scenario.fields for scenario in study.scenarios],
            pipelines=[pipeline.fields for pipeline in study.pipelines],
            skipped=study.skipped,
            replicates=study.replicates,
            results=usage.queued_results,
            cpu_seconds=cpu_seconds,
            seconds=cpu_seconds and cpu_seconds / max(1, link.threads),
            workers=len(link.workers),
            disk_bytes=usage.disk_bytes,
            memory_bytes=memory_needed(study),
        )

    def get(self, user: User, job_id: str) -> Job:
        with self._database.read() as connection:
            return self._dispatcher.with_outlook(visible_job(connection, user, job_id))

    def page(
        self, user: User, limit: int = 50, offset: int = 0, state: State | None = None
    ) -> Page[Job]:
        """List the user's own jobs and those shared with the lab."""
        with self._database.read() as connection:
            page = jobs.page(connection, user, state, limit, offset)
        items = [self._dispatcher.with_outlook(job) for job in page.items]
        return Page[Job](items=items, total=page.total)

    def study(self, user: User, job_id: str) -> Study:
        """Return a job's study. Only the owner gets its datasets' samples and sheets."""
        with self._database.read() as connection:
            job = visible_job(connection, user, job_id)
            study = documents.study(connection, job_id)
        return study if user.acts_for(job.owner) else study.model_copy(update={"datasets": {}})

    def spec(self, user: User, job_id: str) -> dict[str, Any]:
        """Return the spec that reruns a job, as far as this user may see it."""
        spec = self.study(user, job_id).spec
        return spec if user.acts_for(self.get(user, job_id).owner) else shared_spec(spec)

    def events(self, user: User, job_id: str) -> list[Event]:
        with self._database.read() as connection:
            visible_job(connection, user, job_id)
            return jobs.events(connection, job_id)

    def cancel(self, user: User, job_id: str) -> Job:
        """Stop a job and its advice. It keeps its results, and an ended one its state."""
        with self._database.write() as connection:
            job = owned_job(connection, user, job_id)
            advice.give_up(connection, job_id, message := f"Cancelled by {user.name}.")
            jobs.finish(connection, job_id, State.CANCELLED, message)
        return job if job.is_idle else self._changed(user, job_id)

    def extend(self, user: User, job_id: str, replicates: int) -> Job:
        """Raise a job's replicates to a new total. The same total resumes a job that stopped."""
        with self._database.write() as connection:
            job = owned_job(connection, user, job_id)
            require_same_science(job, "extended or resumed")
            study, done = documents.study(connection, job_id), progress.done(connection, job_id)
            # Where every scenario stopped for its precision, a higher limit would run nothing.
            all_stopped = job.state is State.SUCCEEDED and max(done) < job.replicates
            present = max(done) if all_stopped else job.replicates
            if replicates < present:
                message = f"is the new total, so at least the job's {present:,}"
                raise SpecError(Problem("replicates", f"{message}; got {replicates:,}"))
            if replicates == present and job.state not in (State.FAILED, State.CANCELLED):
                return self._dispatcher.with_outlook(job)
            check_size(job.scenarios, job.pipelines, replicates, len(job.metrics))
            changes = {"replicates": replicates} | ({"precision": None} if all_stopped else {})
            self._requeue(connection, job, _with_header(study, changes))
            message = f"Set to {replicates:,} replicates by {user.name}."
            jobs.log(connection, job_id, "extended", message)
        return self._changed(user, job_id)

    def ask_for_advice(self, user: User, job_id: str, request: AdviceRequest) -> AdviceRequest:
        """Check a request, and return it whole. That of the owner alone becomes the job's."""
        with self._database.read() as connection:
            job, study = visible_job(connection, user, job_id), documents.study(connection, job_id)
        request = completed(study, request, user.acts_for(job.owner))
        if user.name != job.owner:
            return request
        with self._database.write() as connection:
            job, study = jobs.get(connection, job_id), documents.study(connection, job_id)
            is_answered = job.advice_due or documents.find(connection, job_id, "advice")
            if is_answered and study.spec.get("advice") == request.as_written():
                return request
            require_same_science(job, "advised on afresh")
            _require_datasets(connection, study)
            spec = study.spec | {"advice": request.as_written()}
            _replace_study(connection, job_id, study.model_copy(update={"spec": spec}))
            jobs.update(connection, job_id)
        self._changed(user, job_id)
        return request

    def rerun(self, user: User, job_id: str) -> Job:
        """Submit a job's spec, seed included, as a new job."""
        return self.submit(user, self.study(user, job_id).spec)

    def share(self, user: User, job_id: str, shared: bool) -> Job:
        with self._database.write() as connection:
            if owned_job(connection, user, job_id).shared != shared:
                jobs.update(connection, job_id, shared=shared)
                change = "Shared with the lab" if shared else "Made private"
                jobs.log(connection, job_id, "sharing", f"{change} by {user.name}.")
        self._dispatcher.announce(job_id)
        return self.get(user, job_id)

    def delete(self, user: User, job_id: str) -> None:
        def forget(connection: Connection) -> str:
            owned_job(connection, user, job_id)
            jobs.delete(connection, job_id)
            return job_path(job_id)

        self._deletions.delete(forget, job_id)

    def resolve(self, user: User, document: Mapping[str, Any]) -> Study:
        """Check a spec against the user's datasets and the workers' memory, and expand it."""

        def facts_of(dataset_id: str) -> DatasetFacts:
            try:
                return self._datasets.facts(user, dataset_id)
            except NotFoundError:
                return no_datasets(dataset_id)

        study = expand_with_donors(document, facts_of)
        check_gene_lists(study, partial(self._gene_names, user))
        check_advice_section(study)
        check_memory(study, self._dispatcher.link.worker_memory)
        return study

    def _documents_of(self, user: User, study: Study) -> dict[str, str]:
        """Gather what a job's results need in order to open after its datasets are gone."""
        kept = {"study": study.model_dump_json(), "versions": json.dumps(versions())}
        for name in study.datasets:
            kept[f"description/{name}"] = json.dumps(self._datasets.get(user, name).description)
            kept[f"genes/{name}"] = json.dumps(self._gene_names(user, name))
        return kept

    def _gene_names(self, user: User, dataset_id: str) -> list[str]:
        upload = self._datasets.get(user, dataset_id).upload
        with self._storage.group(dataset_path(upload)) as group:
            return list(whole(group, "gene").tolist())

    def _requeue(self, connection: Connection, job: Job, study: Study) -> None:
        _require_datasets(connection, study)
        kept = jobs.document_bytes(connection, job.id, leaving_out="study")
        usage, total = usage_of(study, kept), int(study.replicates_by_scenario.sum())
        left = usage.queued_results * (1 - job.progress.done / total)
        others = jobs.usage(connection, job.owner, leaving_out=job.id)
        check_usage(self._settings, others, usage._replace(queued_results=round(left)))
        _replace_study(connection, job.id, study)
        jobs.update(
            connection,
            job.id,
            state=State.QUEUED if job.state.finished else job.state,
            replicates=study.replicates,
            total=total,
            results=usage.queued_results,
            disk_bytes=usage.disk_bytes,
            error=None,
            finished=None,
            settled=False,
        )

    def _changed(self, user: User, job_id: str) -> Job:
        try:
            return self.get(user, job_id)
        finally:
            self._dispatcher.refresh(job_id)
            self._dispatcher.announce(job_id)


def _earlier(connection: Connection, user: User, key: str | None, request_hash: str) -> Job | None:
    found = None if key is None else jobs.by_idempotency_key(connection, user.name, key)
    if found is None:
        return None
    job, earlier_hash = found
    if earlier_hash != request_hash:
        raise ConflictError(
            f"This Idempotency-Key made the job {job.id}, from another spec. Use a new key."
        )
    return job


def _with_header(study: Study, changes: Mapping[str, Any]) -> Study:
    spec = {name: value for name, value in {**study.spec, **changes}.items() if value is not None}
    return study.model_copy(update={**changes, "spec": spec})


def _replace_study(connection: Connection, job_id: str, study: Study) -> None:
    """Advice on the study as it was must not head the report of the new one."""
    documents.put(connection, job_id, "study", study.model_dump_json())
    if "advice" in study.spec:
        advice.ask(connection, job_id)


def _require_datasets(connection: Connection, study: Study) -> None:
    for dataset_id in study.datasets:
        if not datasets.exists(connection, dataset_id):
            raise dataset_gone(dataset_id)
