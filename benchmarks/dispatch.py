"""The service's own costs: overhead, fairness, bundles per second, and memory over many jobs."""

import argparse
import gc
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

from benchmarks.tables import print_table
from seqplan_service.presets import presets
from seqplan_service.service import Service
from seqplan_service.settings import ServiceSettings
from seqplan_service.views import Job, State, User
from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.spec.expand import expand
from seqplan_workers.spec.text import read_spec
from support.servers import processes_of

ANA, BEN = User(name="ana"), User(name="ben")
GHAFFARI = read_spec(presets()["ghaffari-2013"].text)
TINY = {
    "seed": 1,
    "replicates": 2,
    "keep_counts": 0,
    "data": {"model": "gaussian-poisson", "genes": 200, "high_variance_genes": 20, "samples": 20},
    "analysis": {"selection": "t-test", "classifier": "lda"},
    "evaluation": {"test_samples": 20},
}
Row = dict[str, object]


@contextmanager
def warm_service(workers: int, **settings: Any) -> Iterator[Service]:
    with tempfile.TemporaryDirectory() as folder:
        given = ServiceSettings(data_dir=Path(folder), workers=workers, **settings)
        with Service(given) as service:
            while service.health().workers < workers:
                time.sleep(0.05)
            run(service, ANA, GHAFFARI | {"replicates": 2 * workers, "keep_counts": None})
            yield service


def until(service: Service, job: Job, condition: Callable[[Job], object]) -> None:
    changed = threading.Event()
    stop_watching = service.watchers.add(lambda job_id: job_id == job.id and changed.set())
    while not condition(now := service.jobs.get(User(name=job.owner), job.id)):
        if now.state is State.FAILED:
            raise RuntimeError(now.error)
        changed.wait(1)
        changed.clear()
    stop_watching()


def run(service: Service, user: User, spec: dict[str, Any]) -> tuple[float, float]:
    """Return the seconds to a job's first results, and to its end."""
    start = time.perf_counter()
    job = service.jobs.submit(user, spec)
    until(service, job, lambda now: now.progress.done)
    first = time.perf_counter() - start
    until(service, job, lambda now: now.state is State.SUCCEEDED)
    return first, time.perf_counter() - start


def cpu_by_part() -> dict[str, float]:
    seconds = {"service": time.process_time()}
    for role in ("scheduler", "worker"):
        seconds[role] = sum(sum(process.cpu_times()[:2]) for process in processes_of(role))
    return seconds


def cpu_since(before: dict[str, float]) -> dict[str, float]:
    return {part: seconds - before[part] for part, seconds in cpu_by_part().items()}


def overhead(replicates: int) -> Row:
    """Set all the CPU time of a job, default counts included, against that of its bundles."""
    spec = GHAFFARI | {"replicates": replicates}
    study = expand(spec)
    with warm_service(1) as service:
        before, busy = cpu_by_part(), service.health().worker_seconds
        _, wall = run(service, ANA, spec)
        used, busy = cpu_since(before), service.health().worker_seconds - busy
    run_bundle(Bundle.of(study, range(len(study.scenarios)), range(1)))
    sample, start = max(1, replicates // 5), time.process_time()
    run_bundle(Bundle.of(study, range(len(study.scenarios)), range(sample)))
    bare = (time.process_time() - start) * replicates / sample
    return {
        "replicates": replicates,
        "seconds": wall,
        "worker idle, %": 100 * (1 - busy / wall),
        "service CPU, %": 100 * used["service"] / used["worker"],
        "scheduler CPU, %": 100 * used["scheduler"] / used["worker"],
        "all CPU ÷ bare run_bundle": sum(used.values()) / bare,
    }


def fairness(service: Service, replicates: int) -> list[Row]:
    small = read_spec(presets()["quickstart"].text) | {"replicates": replicates}
    _, alone = run(service, BEN, small)
    large = service.jobs.submit(ANA, GHAFFARI)
    until(service, large, lambda now: now.progress.done >= 10 * now.scenarios)
    rows: list[Row] = []
    for user, whose in ((BEN, "another user's"), (ANA, "the same user's")):
        first, beside = run(service, user, small)
        rows.append(
            {
                "small job": whose,
                "alone, s": alone,
                "first results, in bundle lengths": first / service.settings.bundle_seconds,
                "time ÷ time alone": beside / alone,
            }
        )
    service.jobs.delete(ANA, large.id)
    return rows


def throughput(bundles: int) -> Row:
    """Run bundles of one tiny replicate, so that the service and the scheduler set the pace."""
    with warm_service(2, bundle_seconds=1e-6) as service:
        before, tasks = cpu_by_part(), service.health().tasks_done
        _, wall = run(service, ANA, TINY | {"replicates": bundles})
        used, tasks = cpu_since(before), service.health().tasks_done - tasks
    return {
        "bundles a second, all on this machine": tasks / wall,
        "service CPU a bundle, ms": 1000 * used["service"] / tasks,
        "scheduler CPU a bundle, ms": 1000 * used["scheduler"] / tasks,
        "workers fed, with a core for each of the two": tasks
        / max(used["service"], used["scheduler"]),
    }


def memory(service: Service, jobs: int) -> list[Row]:
    rows: list[Row] = []
    for count in range(10, jobs + 1, 10):
        for job in [service.jobs.submit(ANA, TINY | {"seed": count + n}) for n in range(10)]:
            until(service, job, lambda now: now.state is State.SUCCEEDED)
        if count % (jobs // 5) == 0:
            gc.collect()
            own = psutil.Process()
            scheduler = processes_of("scheduler")[0]
            sizes = {"service, MB": own, "scheduler, MB": scheduler}
            rows.append({"jobs": count} | {k: p.memory_info().rss / 1e6 for k, p in sizes.items()})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    print_table("Overhead on ghaffari-2013, one worker", [overhead(20 if quick else 200)])
    print_table("Dispatch rate", [throughput(500 if quick else 2000)])
    with warm_service(2) as service:
        print_table("Beside ghaffari-2013, two workers", fairness(service, 50 if quick else 200))
        print_table("Memory over many jobs", memory(service, 100 if quick else 1000))


if __name__ == "__main__":
    main()
