"""The connection to the scheduler, made again whenever it breaks."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import dask.config
from distributed import Client

from seqplan_service.cluster.keys import Keys
from seqplan_service.cluster.local import LocalCluster
from seqplan_service.cluster.remote import REFUSALS, Doorman
from seqplan_service.errors import StartError
from seqplan_service.settings import ServiceSettings
from seqplan_workers.engine.version import fingerprint

log = logging.getLogger(__name__)

_CHECK_SECONDS = 1.0
_PATIENCE_SECONDS = 40.0


class Member(NamedTuple):
    threads: int
    memory: int  # 0 if it has no limit


class Link:
    """Knows the client and the workers. `keep` runs on the dispatcher's event loop."""

    def __init__(self, settings: ServiceSettings) -> None:
        self.local: LocalCluster | None = None
        self.client: Client | None = None
        self.workers: dict[str, Member] = {}  # by address
        self._settings = settings
        self._trouble: str | None = None
        self._stirred = asyncio.Event()
        _configure_dask()
        if settings.scheduler is None:
            folder = settings.data_dir / "cluster"
            self.local = LocalCluster(folder, settings.workers, settings.worker_memory)
        keys = self.local.keys if self.local else _given_keys(settings)
        self._security = keys.security() if keys else None

    @property
    def threads(self) -> int:
        return sum(worker.threads for worker in self.workers.values())

    @property
    def worker_memory(self) -> int | None:
        """The memory that a bundle can count on, if it is known."""
        reported = [w.memory // w.threads for w in self.workers.values() if w.memory]
        known = self.local.worker_memory if self.local else min(reported, default=None)
        return self._settings.worker_memory or known

    @property
    def problem(self) -> str | None:
        if self.workers:
            return None
        awaited = "a worker" if self.client or self.local else "the scheduler, and so for a worker"
        return f"Waiting for {awaited}. {self._trouble or ''}".strip()

    def stir(self, _event: object = None) -> None:
        """Look at the cluster now: something has happened to it."""
        self._stirred.set()

    def forget(self, address: str) -> None:
        """Stop counting a worker that is known to have died."""
        self.workers = {other: member for other, member in self.workers.items() if other != address}

    async def keep(self, changed: Callable[[], None]) -> None:
        """Stay connected, calling `changed` whenever the client or the workers do."""
        while True:
            address = self.local.address if self.local else self._settings.scheduler
            if address is None:
                await asyncio.sleep(0.01)
                continue
            client = Client(
                address, security=self._security, timeout=5, asynchronous=True, set_as_default=False
            )
            try:
                await self._use(client, changed)
            except Exception as error:
                trouble = f"The scheduler at {address} cannot be used: {error!r}"
                if trouble != self._trouble:
                    log.warning(trouble)
                self._trouble = trouble
                if self.local and self.client and isinstance(error, TimeoutError):
                    self.local.kill()  # it is frozen
            finally:
                self.client, self.workers = None, {}
                changed()
                with suppress(Exception):
                    if client.status == "running":
                        client.unsubscribe_topic("all")  # or the scheduler logs a failed farewell
                    await asyncio.wait_for(client.close(), 1)
            await asyncio.sleep(0.1)

    async def _use(self, client: Client, changed: Callable[[], None]) -> None:
        await client
        stream = client.scheduler_comm
        client.subscribe_topic("all", self.stir)
        client.subscribe_topic(REFUSALS, self._note_refusal)
        self._trouble = None
        await asyncio.wait_for(client.register_plugin(Doorman(fingerprint())), _PATIENCE_SECONDS)
        self.client = client
        # A client that reconnects by itself has lost its tasks and subscriptions all the same.
        while client.scheduler_comm is stream and client.status == "running":
            self._stirred.clear()
            assert client.scheduler
            info = await asyncio.wait_for(
                client.scheduler.identity(n_workers=-1), _PATIENCE_SECONDS
            )
            workers = {
                address: Member(worker["nthreads"], worker["memory_limit"])
                for address, worker in info["workers"].items()
            }
            if workers != self.workers:
                self.workers = workers
                changed()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stirred.wait(), _CHECK_SECONDS)

    def _note_refusal(self, event: tuple[float, Any]) -> None:
        self._trouble = str(event[1])
        log.warning(self._trouble)


def _configure_dask() -> None:
    # Or the client would hold on to its last thousand messages, tasks and all.
    dask.config.set({"distributed.admin.low-level-log-length": 0})
    # Dask prints its messages itself; they belong in the service's log, in its format.
    logger = logging.getLogger("distributed")
    logger.handlers, logger.propagate = [], True


def _given_keys(settings: ServiceSettings) -> Keys | None:
    if not (settings.tls_ca_file and settings.tls_cert):
        log.warning("The scheduler is used without TLS: whoever reaches it can run code on it.")
        return None
    keys = Keys(settings.tls_ca_file, settings.tls_cert, settings.tls_key or settings.tls_cert)
    for file in keys:
        if not file.is_file():
            raise StartError(f"The TLS file {file} does not exist.")
    return keys
