"""A job's last stage: a helper works out the advice, with fresh replicates from the workers."""

import asyncio
import json
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

import numpy as np

from seqplan_service.catalogue import advice, documents, progress
from seqplan_service.catalogue.database import Database
from seqplan_service.catalogue.job_view import ResultsSource
from seqplan_service.dispatch import work
from seqplan_service.dispatch.advice_task import advice_json
from seqplan_service.dispatch.inputs import StudyInputs
from seqplan_service.dispatch.pool import TaskPool
from seqplan_service.dispatch.request_tasks import RequestTasks
from seqplan_service.dispatch.result_writer import SupersededError
from seqplan_service.helpers import Helpers
from seqplan_service.settings import ServiceSettings
from seqplan_service.store.paths import job_path
from seqplan_service.store.storage import Storage
from seqplan_service.views import Job
from seqplan_workers.arrays import Array, Floats
from seqplan_workers.classifiers.threshold import Targets
from seqplan_workers.study import Scenario

_MOST_REMEMBERED = 400  # designs, of some 20 kB each


class AdviceStage:
    """Lives on the dispatcher's event loop."""

    def __init__(
        self,
        settings: ServiceSettings,
        database: Database,
        storage: Storage,
        pool: TaskPool,
        helpers: Helpers,
    ) -> None:
        self._settings, self._database, self._storage = settings, database, storage
        self._pool, self._helpers = pool, helpers
        self._working: dict[str, Future[str]] = {}
        # Other prices mostly come to the same designs, which then need no workers.
        self._remembered: OrderedDict[tuple, tuple[Floats, Array]] = OrderedDict()

    async def run(self, job: Job, simulate: Callable[..., Any]) -> None:
        """Give the advice if it is due. `simulate` is `fresh_replicates`, for another thread."""
        with self._database.read() as connection:
            if (asked := advice.mark(connection, job.id)) is None:
                return
        source = ResultsSource(self._settings, job.id, job.revision, with_data=True)
        callback = partial(simulate, job.owner, job.id)
        working = self._helpers.submit(advice_json, source, owner=job.owner, callback=callback)
        self._working[job.id] = working
        try:
            await asyncio.wait([answer := asyncio.wrap_future(working)])
        finally:
            self._working.pop(job.id).cancel()
        if answer.cancelled():
            raise SupersededError
        await asyncio.to_thread(self._keep, job.id, asked, answer.result())

    def interrupt(self, job_id: str) -> None:
        if working := self._working.get(job_id):
            working.cancel()

    async def fresh_replicates(
        self,
        owner: str,
        job_id: str,
        scenarios: list[Scenario],
        pipeline: int,
        replicates: range,
        targets: Targets | None,
    ) -> tuple[Floats, Array]:
        """Return values and status, as replicate × scenario × metric. Nothing is stored."""
        run = (job_id, pipeline, replicates, targets)
        keys = [(*run, json.dumps(each.settings)) for each in scenarios]
        known = {key: self._remembered[key] for key in keys if key in self._remembered}
        if new := {
            key: each for key, each in zip(keys, scenarios, strict=True) if key not in known
        }:
            tasks = await asyncio.to_thread(
                self._tasks, owner, job_id, [*new.values()], pipeline, targets
            )
            values, status = await tasks.scores(replicates)
            known |= {key: (values[:, at], status[:, at]) for at, key in enumerate(new)}
        self._remembered |= known
        while len(self._remembered) > _MOST_REMEMBERED:
            self._remembered.popitem(last=False)
        values, status = (np.stack([known[key][part] for key in keys], axis=1) for part in (0, 1))
        return values, status

    def _tasks(
        self,
        owner: str,
        job_id: str,
        scenarios: list[Scenario],
        pipeline: int,
        targets: Targets | None,
    ) -> RequestTasks:
        with self._database.read() as connection:
            whole, groups = documents.study(connection, job_id), progress.groups(connection, job_id)
        parts = {"scenarios": scenarios, "pipelines": [whole.pipelines[pipeline]]}
        study = work.narrowed(whole, 0).model_copy(update=parts | {"targets": targets})
        inputs = StudyInputs(self._database, self._storage, study)
        inputs.use_stored(job_path(job_id), groups)
        return RequestTasks(self._pool, owner, study, inputs)

    def _keep(self, job_id: str, asked: str, given: str) -> None:
        with self._database.write() as connection:
            advice.give(connection, job_id, asked, given)
