"""Waiting on the event loop for a job to change."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class Changes:
    """Passes the service's word of a change, from any thread, to the requests that wait for it."""

    def __init__(self) -> None:
        self.stopping = False
        self._waiting: dict[asyncio.Event, tuple[str, asyncio.AbstractEventLoop]] = {}

    @contextmanager
    def of(self, job_id: str) -> Iterator[asyncio.Event]:
        """Give an event that is set whenever this job changes, or the server stops."""
        changed = asyncio.Event()
        self._waiting[changed] = (job_id, asyncio.get_running_loop())
        try:
            yield changed
        finally:
            del self._waiting[changed]

    def announce(self, job_id: str) -> None:
        for changed, (watched, loop) in self._waiting.copy().items():
            if watched == job_id:
                loop.call_soon_threadsafe(changed.set)

    def stop(self) -> None:
        """End every wait, so that no open stream holds up the shutdown."""
        self.stopping = True
        for changed in self._waiting:
            changed.set()


async def wait_for(changed: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await changed.wait()
    changed.clear()
