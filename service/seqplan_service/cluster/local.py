"""The local cluster, in a process that is replaced when it dies. Its workers end with it."""

import logging
import os
import signal
import threading
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from subprocess import Popen
from tempfile import TemporaryDirectory

from dask.system import CPU_COUNT
from distributed.system import MEMORY_LIMIT

from seqplan_service import subprocesses
from seqplan_service.cluster.config import MALLOC
from seqplan_service.cluster.keys import generate

log = logging.getLogger(__name__)

_ENVIRONMENT = MALLOC | {
    "PYTHONHASHSEED": "6640",  # Dask's own for workers, which comes too late for forked ones
    "DASK_LOGGING__DISTRIBUTED": "warning",
    # A killed cluster leaves semaphores, which Python removes with a warning.
    "PYTHONWARNINGS": "ignore:resource_tracker",
}
_PAUSE_AFTER_ERROR = 1.0
_LEAST_MEMORY = 1500 * 10**6  # for a worker, unless the user says how many there are


class LocalCluster:
    """Every port is on loopback, and all traffic needs keys that are made anew at each start."""

    def __init__(self, folder: Path, workers: int | None, worker_memory: int | None) -> None:
        if workers is None:
            workers = max(1, min(CPU_COUNT, MEMORY_LIMIT // (worker_memory or _LEAST_MEMORY)))
        self.workers = workers
        self.worker_memory = worker_memory or MEMORY_LIMIT // max(1, self.workers)
        self.keys = generate(folder)
        self.address: str | None = None  # while the scheduler is up
        self._folder = folder
        self._process: Popen[bytes] | None = None
        self._stopping = threading.Event()
        self._supervisor = threading.Thread(target=self._supervise, name="cluster", daemon=True)

    def start(self) -> None:
        self._supervisor.start()

    def stop(self) -> None:
        self._stopping.set()
        self.kill()
        self._supervisor.join()

    def kill(self) -> None:
        """End the cluster's process. Another takes its place."""
        if self._process:
            self._process.kill()

    def _supervise(self) -> None:
        while not self._stopping.is_set():
            try:
                with _socket_folder() as sockets:
                    status = self._run_once(sockets)
            except OSError:
                log.exception("The local cluster could not start.")
                status = 1
            if not self._stopping.is_set():
                log.warning("The scheduler ended with status %s; starting another.", status)
                self._stopping.wait(_PAUSE_AFTER_ERROR * (status > 0))

    def _run_once(self, sockets: str) -> int:
        arguments = map(str, (self._folder, self.workers, self.worker_memory, sockets))
        process = subprocesses.spawn(f"{__package__}.node", *arguments, environment=_ENVIRONMENT)
        self._process = process
        try:
            if not self._stopping.is_set():
                assert process.stdout
                self.address = process.stdout.readline().decode().strip() or None
                process.wait()
        finally:
            self.address = None
            subprocesses.end(process)
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGCONT)  # a frozen worker then sees that it is over
        return process.returncode


def _socket_folder() -> AbstractContextManager[str]:
    """The cluster ends by being killed, so this process clears up. It can do without a folder."""
    try:
        return TemporaryDirectory(prefix="seqplan-", ignore_cleanup_errors=True)
    except OSError:
        return nullcontext("")
