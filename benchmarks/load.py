"""Status calls and throughput under load, and the service's memory over a thousand jobs."""

import argparse
import asyncio
import itertools
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from urllib.parse import urlsplit

import httpx2
import numpy as np
import psutil

from benchmarks.tables import print_table
from seqplan.local_server import Address
from seqplan.private_server import PrivateServer

POLLERS = 50
SECONDS_BETWEEN_POLLS = 1.0
SMALL = {
    "replicates": 2,
    "keep_counts": 0,
    "data": {"model": "gaussian-poisson", "samples": 20, "genes": 200, "high_variance_genes": 0},
    "analysis": {"classifier": "lda"},
    "evaluation": {"test_samples": 20},
}
LONG = {
    "replicates": 100_000,
    "keep_counts": 0,
    "data": {"model": "gaussian-poisson", "samples": [60, 120], "reads": ["250K", "25M"]},
}


def submit(api: httpx2.Client, spec: dict) -> str:
    return api.post("/v1/jobs", json=spec).raise_for_status().headers["location"]


def run(api: httpx2.Client, spec: dict) -> str:
    path = submit(api, spec)
    while (state := api.get(path, params={"wait": 60}).json()["state"]) in ("queued", "running"):
        pass
    assert state == "succeeded", state
    return path


def fill_catalogue(api: httpx2.Client, service: psutil.Process, jobs: int) -> list[str]:
    """Run small jobs, and print the API's memory as they add up."""
    paths, rows = [], []
    with ThreadPoolExecutor(8) as users:
        for _ in range(5):
            paths += users.map(lambda _: run(api, SMALL), range(jobs // 5))
            rows.append({"jobs": len(paths), "MB": service.memory_info().rss / 1e6})
    rows = [row | {"against the first row": row["MB"] / rows[0]["MB"]} for row in rows]
    print_table("The service's memory", rows)
    return paths


async def poll(address: Address, path: str, pause: float, start: float, end: float) -> list[float]:
    """Time status calls on a bare connection: an HTTP library would cost more than the server."""
    url = urlsplit(address.url)
    reader, writer = await asyncio.open_connection(url.hostname, url.port)
    request = f"GET {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {address.token}\r\n\r\n"
    seconds = []
    for due in np.arange(start, end, pause):
        await asyncio.sleep(due - time.perf_counter())
        sent = time.perf_counter()
        writer.write(request.encode())
        head = await reader.readuntil(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 200"), head
        await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        seconds.append(time.perf_counter() - sent)
    writer.close()
    return seconds


def poll_all(address: Address, paths: list[str], seconds: float) -> list[float]:
    """Have one client poll each job, each starting at a random moment."""
    pause, now = SECONDS_BETWEEN_POLLS, time.perf_counter()
    starts = now + np.random.default_rng(0).uniform(0, pause, len(paths))

    async def together() -> list[list[float]]:
        clients = zip(paths, starts, strict=True)
        return await asyncio.gather(
            *(poll(address, p, pause, s, now + seconds) for p, s in clients)
        )

    return list(itertools.chain(*asyncio.run(together())))


class Throughput:
    """Replicates a second, from the first to the last change of progress while it is watched."""

    def __init__(self, api: httpx2.Client, path: str) -> None:
        self._seen: dict[int, float] = {}
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, args=(api, path))
        self._thread.start()

    def _watch(self, api: httpx2.Client, path: str) -> None:
        while not self._stop.wait(0.2):
            self._seen.setdefault(api.get(path).json()["progress"]["done"], time.perf_counter())

    def finish(self) -> float:
        self._stop.set()
        self._thread.join()
        return np.polyfit(list(self._seen.values())[1:], list(self._seen)[1:], 1)[0]


def under_load(api: httpx2.Client, address: Address, paths: list[str], seconds: float) -> None:
    idle = median(poll_all(address, paths[:POLLERS], 4))
    running = submit(api, LONG)
    while api.get(running).json()["progress"]["done"] < 400:
        time.sleep(0.5)
    api.get(f"{paths[0]}/report.pdf").raise_for_status()  # so that no library is still loading

    throughput = Throughput(api, running)
    time.sleep(seconds)
    alone = throughput.finish()

    throughput = Throughput(api, running)
    with ThreadPoolExecutor(1) as reader:
        report = reader.submit(api.get, f"{running}/report.pdf")
        loaded = poll_all(address, [running, *paths[: POLLERS - 1]], seconds)
        report_seconds = report.result().raise_for_status().elapsed.total_seconds()
    busy = throughput.finish()
    api.delete(running)

    slowest = np.quantile(loaded, 0.99)
    print_table(
        f"{POLLERS} clients polling each second for {seconds:g} s, {len(paths):,} jobs, one report",
        [
            {
                "idle median ms": 1000 * idle,
                "loaded median ms": 1000 * median(loaded),
                "99th percentile ms": 1000 * slowest,
                "against idle (aim: 10)": slowest / idle,
                "throughput lost, % (aim: 15)": 100 * (1 - busy / alone),
                "report s": report_seconds,
            }
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    with tempfile.TemporaryDirectory() as folder:
        server = PrivateServer(folder)
        headers = {"Authorization": f"Bearer {server.address.token}"}
        try:
            with httpx2.Client(base_url=server.address.url, headers=headers, timeout=300) as api:
                service = psutil.Process(server.process.pid)
                paths = fill_catalogue(api, service, 50 if quick else 1000)
                under_load(api, server.address, paths, 10 if quick else 20)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
