"""Asking for a job's files. Helpers write them, and none touches the disk."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from seqplan_service import warming
from seqplan_service.catalogue.jobs import no_such_job
from seqplan_service.classifying.types import PredictionOrder
from seqplan_service.downloads import model_writers, writers
from seqplan_service.downloads.cache import MOST_FILE_BYTES, Cache, Key
from seqplan_service.downloads.pipe import piped
from seqplan_service.errors import DamagedError
from seqplan_service.service import Service
from seqplan_service.views import User
from seqplan_workers.engine.counts import Counts, CountsPart
from seqplan_workers.spec.advice import AdviceRequest
from seqplan_workers.trained.request import ModelRequest


class Content(NamedTuple):
    """A whole file, or the start of a large one, whose rest is written as it is read."""

    start: bytes
    rest: AsyncIterator[bytes] | None = None


Download = Callable[[], Awaitable[Content]]  # to call on the API's event loop


class Downloads:
    """Each call checks that the user may see the job, and returns before anything is written."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._cache = Cache()
        self._turns: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        self._writing: WeakKeyDictionary[Future[None], str] = WeakKeyDictionary()  # the job's id

    def of_results(
        self, user: User, job_id: str, write: Callable[..., None], *arguments: Hashable
    ) -> Download:
        """Give what one of the `writers` makes of the results as they are now."""
        source = self._service.results.source(user, job_id)
        key = Key(job_id, source.revision, (write, source.with_data, *arguments))
        return partial(self._fetch, user, key, write, source, *arguments)

    def counts(
        self,
        user: User,
        job_id: str,
        draw: tuple[int, int, CountsPart, Sequence[range] | None],
        suffix: str,
    ) -> Download:
        """Give the counts of a (scenario, replicate, part, genes) as csv or h5ad."""
        scenario, replicate, part, spans = draw
        study = self._service.jobs.study(user, job_id)

        def fetch_block(block: int) -> Counts:
            genes = None if spans is None else np.r_[tuple(slice(s.start, s.stop) for s in spans)]
            results = self._service.results
            counts = results.counts(user, job_id, scenario, replicate, part, genes, block)
            facts = study.datasets.get(study.scenarios[scenario].settings.get("dataset", ""))
            return replace(counts, classes=facts.classes) if facts else counts

        with_data = self._service.results.source(user, job_id).with_data
        key = Key(job_id, None, (writers.counts, with_data, draw, suffix))
        return partial(self._fetch, user, key, writers.counts, suffix, callback=fetch_block)

    def advice(self, user: User, job_id: str, request: AdviceRequest) -> Download:
        """Give the job's own advice if it answers this request, or else work some out."""
        source = self._service.results.source(user, job_id)
        key = Key(job_id, source.revision, (writers.advice, source.with_data, request))
        simulate = partial(self._service.results.simulate, user, job_id)
        return partial(self._fetch, user, key, writers.advice, source, request, callback=simulate)

    def model(self, user: User, job_id: str, request: ModelRequest, whole: bool) -> Download:
        """Give the model file of a job's pipeline, or else an account of it."""
        source = self._service.results.training(user, job_id)
        write = model_writers.model_file if whole else model_writers.model_summary
        key = Key(job_id, source.results.revision, (write, request))
        return partial(self._fetch, user, key, write, source, request)

    def predictions(self, user: User, order: PredictionOrder, suffix: str) -> Download:
        """Give new samples' predictions as json, csv or pdf. Nothing of them is kept."""
        training = partial(self._service.results.training, user)

        def start_writing(path: Path) -> Future[None]:
            task = (model_writers.predictions, path, order, suffix)
            return self._service.helpers.submit(*task, owner=user.name, callback=training)

        return lambda: _start_of(piped(start_writing))

    def warm_up(self, user: User) -> None:
        """Have a helper load its libraries now, while a job runs, rather than when it is done."""
        self._service.helpers.warm_up(warming.for_results, user.name)

    def forget(self, job_id: str) -> None:
        """Drop a deleted job's files, and stop writing them. Call it on the event loop."""
        self._cache.forget(job_id)
        for written in [written for written, job in self._writing.items() if job == job_id]:
            with suppress(InvalidStateError):
                written.set_exception(no_such_job(job_id))

    async def _fetch(
        self,
        user: User,
        key: Key,
        write: Callable[..., None],
        *arguments: Any,
        callback: Callable[..., Any] | None = None,
    ) -> Content:
        def start_writing(path: Path) -> Future[None]:
            helpers = self._service.helpers
            written = helpers.submit(write, path, *arguments, owner=user.name, callback=callback)
            self._writing[written] = key.job_id
            return written

        # A user who asks for the same again waits for the first answer. No one waits for another's.
        async with self._turns.setdefault((user.name, key), asyncio.Lock()):
            if (whole := self._cache.get(key)) is not None:
                return Content(whole)
            try:
                content = await _start_of(piped(start_writing))
            except DamagedError:  # as a job seems while it is being deleted
                await asyncio.to_thread(self._service.jobs.get, user, key.job_id)
                raise
            if content.rest is None:
                self._cache.put(key, content.start)
            return content


async def _start_of(pieces: AsyncIterator[bytes]) -> Content:
    start = bytearray()
    async for piece in pieces:
        start += piece
        if len(start) > MOST_FILE_BYTES:
            return Content(bytes(start), pieces)
    return Content(bytes(start))
