"""Telling those who wait that a job has changed."""

import logging
from collections.abc import Callable

log = logging.getLogger(__name__)


class Watchers:
    def __init__(self) -> None:
        self._callbacks: list[Callable[[str], None]] = []

    def add(self, callback: Callable[[str], None]) -> Callable[[], None]:
        """Call back, from any thread, with the id of each job that changes. Return the undoing."""
        self._callbacks.append(callback)
        return lambda: self._callbacks.remove(callback)

    def announce(self, job_id: str) -> None:
        for callback in self._callbacks[:]:
            try:
                callback(job_id)
            except Exception:
                log.exception("A watcher of jobs failed.")
