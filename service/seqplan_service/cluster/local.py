"""The local cluster: a scheduler and workers, each a process that is replaced when it dies."""

import logging
import os
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from subprocess import Popen

from dask.system import CPU_COUNT
from distributed.system import MEMORY_LIMIT

from seqplan_service import subprocesses
from seqplan_service.cluster.keys import generate

log = logging.getLogger(__name__)

# Let malloc keep freed arrays: fresh pages for every replicate cost more than filling them.
_ENVIRONMENT = {"MALLOC_TRIM_THRESHOLD_": str(2**27), "MALLOC_MMAP_THRESHOLD_": str(2**25)}
_PAUSE_AFTER_ERROR = 1.0
_LEAST_MEMORY = 750 * 10**6  # for a worker, unless the user says how many there are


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
        self._alive: list[Popen[bytes]] = []
        self._exits: SimpleQueue[Popen[bytes] | None] = SimpleQueue()
        self._stopping = threading.Event()
        self._supervisor = threading.Thread(target=self._supervise, name="cluster", daemon=True)

    def start(self) -> None:
        self._supervisor.start()

    def stop(self) -> None:
        self._stopping.set()
        self._exits.put(None)
        for process in list(self._alive):
            process.kill()
        self._supervisor.join()

    def _supervise(self) -> None:
        while not self._stopping.is_set():
            try:
                self._run_while_scheduler_lives()
            except OSError:
                log.exception("The local cluster could not start.")
                self._stopping.wait(_PAUSE_AFTER_ERROR)
            finally:
                self.address = None
                while self._alive:
                    subprocesses.end(self._alive.pop())

    def _run_while_scheduler_lives(self) -> None:
        scheduler = self._spawn("scheduler")
        workers = [self._spawn("worker") for _ in range(self.workers)]
        assert scheduler.stdout
        self.address = scheduler.stdout.readline().decode().strip() or None
        for worker in workers:
            self._introduce(worker)
        while (dead := self._exits.get()) and not self._stopping.is_set():
            if dead not in self._alive:
                continue
            role = "scheduler" if dead is scheduler else "worker"
            log.warning("A %s ended with status %s; starting another.", role, dead.returncode)
            if dead.returncode > 0:
                self._stopping.wait(_PAUSE_AFTER_ERROR)
            if dead is scheduler:
                return
            self._alive.remove(dead)
            subprocesses.end(dead)
            self._introduce(self._spawn("worker"))

    def _spawn(self, role: str) -> "Popen[bytes]":
        arguments = (role, str(self._folder), str(self.worker_memory))
        process = subprocesses.spawn(f"{__package__}.node", *arguments, environment=_ENVIRONMENT)
        self._alive.append(process)

        def report_exit() -> None:
            process.wait()
            self._exits.put(process)

        threading.Thread(target=report_exit, daemon=True).start()
        return process

    def _introduce(self, worker: "Popen[bytes]") -> None:
        assert worker.stdin
        if self.address:
            with suppress(BrokenPipeError):
                os.write(worker.stdin.fileno(), f"{self.address}\n".encode())
