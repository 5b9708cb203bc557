"""A real server for a benchmark, and the time that a job takes on it."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

from seqplan import Client, Job
from seqplan.client.specs import SpecLike


@contextmanager
def warm_server(workers: int) -> Iterator[Client]:
    """Start a private server, and run one job so that its workers have loaded their kernels."""
    with Client.local(workers=workers) as client:
        timed_job(client, "quickstart", {"replicates": 8 * workers})
        yield client


def timed_job(
    client: Client, spec: SpecLike, changes: Mapping[str, Any] | None = None
) -> tuple[float, Job]:
    """Return the wall time from submit to succeeded, with the job."""
    start = time.perf_counter()
    job = client.submit(spec, changes).wait(progress=False)
    return time.perf_counter() - start, job


def peak_megabytes(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status")
    if not status.exists():  # only Linux keeps another process's peak
        return process.memory_info().rss / 1e6
    return int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
