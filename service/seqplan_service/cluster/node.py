"""One process of the local cluster: `scheduler KEYS` or `worker KEYS MEMORY`."""

import asyncio
import gc
import importlib
import logging
import os
import sys
from pathlib import Path
from typing import Any

import dask.config
import psutil
from distributed import Scheduler, Worker

from seqplan_service import subprocesses
from seqplan_service.cluster.keys import Keys

_LOOPBACK: dict[str, Any] = {
    "host": "127.0.0.1",
    "protocol": "tls://",
    "dashboard_address": "127.0.0.1:0",
}
_CONFIG = {
    # Dask always opens an HTTP port, which asks for no key. Serve nothing on it.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # The dispatcher retries and keeps the count, so a killer does not go from worker to worker.
    "distributed.scheduler.allowed-failures": 0,
    # It would drop the copies of inputs that workers are about to use again.
    "distributed.scheduler.active-memory-manager.start": False,
    # Its self-monitoring takes a few percent of a core.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.tick.limit": "60s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.low-level-log-length": 0,
    # A worker holds nothing worth spilling, and one that pauses would never resume.
    "distributed.worker.memory.target": False,
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
}


async def run_scheduler(keys: Keys) -> None:
    subprocesses.exit_with_parent()
    async with Scheduler(port=0, dashboard=False, security=keys.security(), **_LOOPBACK) as node:
        with subprocesses.answers() as pipe:
            pipe.write(f"{node.address}\n".encode())
        await node.finished()


async def run_worker(keys: Keys, memory: int) -> None:
    subprocesses.answers().close()
    importlib.import_module("seqplan_service.dispatch.work")  # while the scheduler starts
    gc.freeze()
    address = sys.stdin.readline().strip()
    if not address:
        return
    subprocesses.exit_with_parent()
    options = {"local_directory": str(keys.key.parent), "security": keys.security(), **_LOOPBACK}
    async with Worker(address, nthreads=1, memory_limit=memory, **options) as node:
        guard = asyncio.create_task(_exit_above(memory))
        await node.finished()
        guard.cancel()


async def _exit_above(memory: int) -> None:
    """Give up before the system picks some other process to kill."""
    process = psutil.Process()
    while process.memory_info().rss < memory:
        await asyncio.sleep(0.2)
    logging.getLogger(__name__).error("A worker passed its %d MB of memory.", memory // 10**6)
    os._exit(1)


def main(role: str, folder: str, memory: str = "0") -> None:
    dask.config.set(_CONFIG)
    logging.getLogger("distributed").setLevel(logging.ERROR)
    keys = Keys.inside(Path(folder))
    asyncio.run(run_scheduler(keys) if role == "scheduler" else run_worker(keys, int(memory)))
    os._exit(0)  # without waiting for a bundle whose result has nowhere to go
