"""The Ghaffari study over HTTP beside baseline.py, and where its time goes."""

import argparse
import cProfile
import pstats
import time
from collections import Counter
from functools import partial
from typing import Any

import numpy as np
import psutil
import yaml
from threadpoolctl import threadpool_limits

from benchmarks.server import peak_megabytes, timed_job, warm_server
from benchmarks.tables import print_table
from benchmarks.timing import cpu_seconds
from seqplan import Client
from seqplan_service.presets import presets
from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.evaluation import Evaluation
from seqplan_workers.models import build_model
from seqplan_workers.models.base import Inputs, Replicate
from seqplan_workers.models.gaussian_poisson.model import GaussianPoisson
from seqplan_workers.numerics.draws import uniforms
from seqplan_workers.selections.t_test import TTest
from seqplan_workers.spec.expand import expand
from support import baseline
from support.servers import processes_of

GRID = yaml.safe_load(presets()["ghaffari-2013"].text)
# Each kind of depth: the reads at which the baseline is timed, and its scenarios at each size.
DEPTH_KINDS = {
    "latent": (None, 2),
    "1K-50K": ((1e3, 50e3), 4),
    "sage": ((52e3, 98e3), 4),
    "250K and 500K": ((250e3, 550e3), 8),
    "5M and more": ((25e6, 25.05e6), 36),
}
STEPS = {
    "screening genes": ("enclosures.py", "screen.py", "/bounds.py", "shortlist.py", "rough_"),
    "drawing exact values": ("gaussian_poisson", "numerics"),
    "t-test": ("selections",),
    "classifiers": ("classifiers",),
}

Row = dict[str, object]


def spec_with(**data: Any) -> dict[str, Any]:
    return GRID | {"data": {"model": "gaussian-poisson", **data}}


def baseline_seconds(samples: int, reads: tuple[float, float] | None, at_least: float) -> float:
    settings = argparse.Namespace(samples=samples, reads=reads, correlation=0.8, noise=0.05)
    with threadpool_limits(1):
        return cpu_seconds(
            partial(baseline.replicate, np.random.default_rng(0), settings), at_least
        )


def baseline_for_grid(at_least: float) -> float:
    """Return the baseline's seconds for one replicate of all 162 scenarios."""
    return sum(
        scenarios * baseline_seconds(samples, reads, at_least)
        for samples in GRID["data"]["samples"]
        for reads, scenarios in DEPTH_KINDS.values()
    )


def server_processes() -> tuple[list[psutil.Process], list[psutil.Process]]:
    """Return the workers of this benchmark's server, and its other processes."""
    processes = psutil.Process().children(recursive=True)
    workers = processes_of("worker")
    return workers, [process for process in processes if process not in workers]


def cpu_used(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def served(client: Client, name: str, spec: dict[str, Any], replicates: int, peer: float) -> Row:
    """Time one job. `peer` is the baseline's seconds for one replicate of it, or 0 for none."""
    workers, others = server_processes()
    before = cpu_used(workers), cpu_used(others)
    seconds, _ = timed_job(client, spec, {"replicates": replicates})
    in_workers, outside = cpu_used(workers) - before[0], cpu_used(others) - before[1]
    return {
        "study": name,
        "workers": len(workers),
        "replicates": replicates,
        "seconds": seconds,
        "baseline seconds": peer * replicates or "",
        "times faster": peer * replicates / seconds or "",
        "by CPU time": peer * replicates / (in_workers + outside) or "",
        "CPU outside workers (%)": 100 * outside / (in_workers + outside),
        "worker peak (MB)": max(map(peak_megabytes, workers)),
    }


def over_http(quick: bool) -> list[Row]:
    at_least, replicates = (0.0, 20) if quick else (0.4, 200)
    alone, grid = baseline_seconds(180, (25e6, 25e6), 5 * at_least), baseline_for_grid(at_least)
    one, large = spec_with(samples=180, reads="25M"), spec_with(samples=1000, genes=60_000)
    with warm_server(1) as client:
        rows = [
            served(client, "180 samples, 25M reads", one, 5 * replicates, alone),
            served(client, "ghaffari-2013", GRID, replicates, grid),
            served(client, "1,000 samples × 60,000 genes", large, replicates // 20, 0),
        ]
    with warm_server(2) as client:
        rows.append(served(client, "ghaffari-2013", GRID, replicates, grid))
    rows[-1]["times one worker"] = rows[1]["seconds"] / rows[-1]["seconds"]
    return rows


def where_time_goes(replicates: int) -> list[Row]:
    study = expand(GRID)
    scenarios = range(len(study.scenarios))
    run_bundle(Bundle.of(study, scenarios, range(1)))
    profile, start = cProfile.Profile(), time.process_time()
    run_bundle(Bundle.of(study, scenarios, range(replicates)))
    each = (time.process_time() - start) / replicates / len(scenarios)
    profile.runcall(run_bundle, Bundle.of(study, scenarios, range(replicates)))
    seconds: Counter[str] = Counter()
    for (file, _, function), (_, _, own, *_) in pstats.Stats(profile).stats.items():
        steps = (step for step, marks in STEPS.items() if any(m in file + function for m in marks))
        seconds[next(steps, "scaling, scoring and bookkeeping")] += own
    return [
        {"step": step, "share (%)": 100 * share, "ms per scenario": 1e3 * each * share}
        for step, spent in [*seconds.most_common(), ("all", seconds.total())]
        for share in [spent / seconds.total()]
    ]


def per_count() -> list[Row]:
    """Time a training matrix drawn whole, and its best genes found without drawing it."""

    def use(models: list[GaussianPoisson], whole: bool) -> None:
        for _, draw in GaussianPoisson.draw(
            models, Evaluation(test_samples=2), Replicate(1, 0.5), Inputs()
        ):
            _ = draw.training.values() if whole else TTest().choose(draw.training, 10, None)

    bits = cpu_seconds(partial(uniforms, 1, np.arange(8), np.arange(4000))) / 32_000
    rows: list[Row] = [{"case": "64 random bits, the floor", "drawn whole (ns)": 1e9 * bits}]
    for samples, genes, reads in [
        (180, 20_000, "25M"),
        (180, 20_000, "sage"),
        (180, 20_000, "1K-50K"),
        (180, 20_000, "latent"),
        (37, 60_000, "1K"),
        (1000, 5000, "2M"),
    ]:
        models = [GaussianPoisson(samples=samples, genes=genes, reads=reads)]
        whole, best = (cpu_seconds(partial(use, models, w)) for w in (True, False))
        rows.append(
            {
                "case": f"{samples:,} × {genes:,}, {reads}",
                "drawn whole (ns)": 1e9 * whole / (samples * genes),
                "t-test (ns)": 1e9 * best / (samples * genes),
            }
        )
    models = [build_model(scenario.settings) for scenario in expand(GRID).scenarios]
    counts = sum(model.samples * model.genes for model in models)
    shared = cpu_seconds(partial(use, models, False)) / counts
    return [*rows, {"case": "all of ghaffari-2013", "t-test (ns)": 1e9 * shared}]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    print_table("Submit to succeeded, against baseline.py on one thread", over_http(quick))
    print_table("Where a worker's time goes in ghaffari-2013", where_time_goes(2 if quick else 10))
    print_table("Time per training count", per_count())


if __name__ == "__main__":
    main()
