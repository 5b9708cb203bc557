"""Asking for a job's files."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from seqplan_service.downloads import writers
from seqplan_service.downloads.cache import Cache, Download, Key
from seqplan_service.service import Service
from seqplan_service.views import User
from seqplan_workers.engine.counts import CountsPart
from seqplan_workers.spec.advice import AdviceRequest


class Downloads:
    """Each call checks that the user may see the job, and returns before the file is written."""

    def __init__(self, service: Service) -> None:
        self._service = service
        # It is emptied at every start and stop, so its name must be no folder's of a user.
        self.scratch = service.settings.data_dir / "seqplan-scratch"
        self._cache = Cache(self.scratch)

    def of_results(
        self, user: User, job_id: str, write: Callable[..., None], *arguments: Hashable
    ) -> Download:
        """Give what one of the `writers` makes of the results as they are now."""
        source = self._service.results.source(user, job_id)
        key = Key(job_id, source.revision, (write, source.with_data, *arguments))
        return self._fetch(user, key, write, source, *arguments)

    def counts(
        self,
        user: User,
        job_id: str,
        draw: tuple[int, int, CountsPart, Sequence[int] | None],
        suffix: str,
    ) -> Download:
        """Give the counts of a (scenario, replicate, part, genes) as csv or h5ad."""
        with_data = self._service.results.source(user, job_id).with_data
        key = Key(job_id, None, (writers.counts, with_data, draw, suffix))
        fetch_counts = partial(self._service.results.counts, user, job_id, *draw)
        return self._fetch(user, key, writers.counts, suffix, callback=fetch_counts)

    def advice(self, user: User, job_id: str, request: AdviceRequest) -> Download:
        """Give the job's own advice if it answers this request, or else work some out."""
        source = self._service.results.source(user, job_id)
        key = Key(job_id, source.revision, (writers.advice, source.with_data, request))
        simulate = partial(self._service.results.simulate, user, job_id)
        return self._fetch(user, key, writers.advice, source, request, callback=simulate)

    def warm_up(self) -> None:
        """Have a helper load its libraries now, while a job runs, rather than when it is done."""
        self._service.helpers.warm_up(writers.import_libraries)

    def forget(self, job_id: str) -> None:
        self._cache.forget(job_id)

    def close(self) -> None:
        self._cache.clear()

    def _fetch(
        self,
        user: User,
        key: Key,
        write: Callable[..., None],
        *arguments: Any,
        callback: Callable[..., Any] | None = None,
    ) -> Download:
        def start_writing(path: Path) -> Any:
            return self._service.helpers.submit(
                write, path, *arguments, owner=user.name, callback=callback
            )

        return self._cache.fetch(key, start_writing)
