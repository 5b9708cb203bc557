"""The local cluster's members: a scheduler, and for each worker a nanny that keeps it alive."""

import asyncio
import importlib
import os
import shutil
import signal
from pathlib import Path
from typing import Any, BinaryIO

import dask.config
import distributed.utils
from distributed import Nanny, Scheduler, Worker
from distributed.core import Status

from seqplan_service.cluster.config import DASK_CONFIG
from seqplan_service.cluster.keys import Keys

_SECONDS_TO_JOIN = 90


class _ReadyWorker(Worker):
    """Has the science loaded before it joins, so that no task's time includes that."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        importlib.import_module(f"{__package__}.preload")
        super().__init__(*arguments, **options)


class _WatchfulNanny(Nanny):
    """The scheduler notices a frozen worker only if it has joined."""

    async def instantiate(self) -> Status:
        def give_up() -> None:
            if self.pid:
                os.kill(self.pid, signal.SIGKILL)

        timer = asyncio.get_running_loop().call_later(_SECONDS_TO_JOIN, give_up)
        try:
            return await super().instantiate()
        finally:
            timer.cancel()


async def _run(folder: Path, workers: int, memory: int, parent: BinaryIO) -> None:
    common: dict[str, Any] = {
        "host": "127.0.0.1",
        "protocol": "tls://",
        "dashboard_address": "127.0.0.1:0",
        "local_directory": str(folder),
        "security": Keys.inside(folder).security(),
    }
    scheduler = await Scheduler(port=0, dashboard=False, **common)
    with parent:
        parent.write(f"{scheduler.address}\n".encode())
    options = {"nthreads": 1, "memory_limit": memory, **common}
    nannies = [
        _WatchfulNanny(scheduler.address, worker_class=_ReadyWorker, **options)
        for _ in range(workers)
    ]
    await asyncio.gather(*nannies)
    endings = [asyncio.create_task(node.finished()) for node in (scheduler, *nannies)]
    await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)


def run(folder: Path, workers: int, memory: int, start_method: str, parent: BinaryIO) -> None:
    """Tell the parent the scheduler's address, and return as soon as any member gives up."""
    # Dask's scratch folders stay empty. It would lock them, which some network disks cannot do.
    shutil.rmtree(folder / "dask-scratch-space", ignore_errors=True)
    dask.config.set(DASK_CONFIG | {"distributed.worker.use-file-locking": False})
    dask.config.set({"distributed.worker.multiprocessing-method": start_method})
    dask.config.update(dask.config.config, dask.config.collect_env())  # DASK_* variables win
    distributed.utils._forkserver_preload_set = True  # or Dask loads pandas here, for nothing
    asyncio.new_event_loop().run_until_complete(_run(folder, workers, memory, parent))
