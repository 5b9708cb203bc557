"""How long a user waits: for the command, for a tiny study, and for a very large job's results.

Times are wall times, so they need a quiet machine; CPU times stand beside them.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.features.lab import COMMAND, Lab
from benchmarks.server import peak_megabytes
from benchmarks.tables import print_table
from benchmarks.timing import command_seconds, compile_sources
from support.servers import TINY
from support.specs import preset

Row = dict[str, object]
Command = Callable[[], Sequence[object]]

_WORKERS = 2
# Only those that a run does use. The cluster's workers import none of them.
_BARE = f"""
import fastapi, httpx2, matplotlib.figure, numba, pandas, pyarrow, typer, typst, uvicorn, zarr
from distributed import LocalCluster
LocalCluster(n_workers={_WORKERS}, threads_per_worker=1, host="127.0.0.1",
             dashboard_address="127.0.0.1:0", scheduler_kwargs={{"dashboard": False}}).close()
"""


def _race(name: str, ours: Command, peer: str, code: str, limit: float, rounds: int) -> Row:
    """Take turns, and keep the best of each. The first round warms the caches."""
    turns = [
        (command_seconds(ours()), command_seconds([sys.executable, "-c", code]))
        for _ in range(rounds)
    ]
    (wall, cpu), (peer_wall, peer_cpu) = map(min, zip(*turns, strict=True))
    return {
        "command": name,
        "seconds": wall,
        "CPU seconds": cpu,
        "beside": peer,
        "its seconds": peer_wall,
        "its CPU seconds": peer_cpu,
        "ratio": wall / peer_wall,
        "limit": limit,
    }


def starting(folder: Path, rounds: int) -> Iterator[Row]:
    pandas = "import pandas"
    yield _race("seqplan --help", lambda: [COMMAND, "--help"], pandas, pandas, 1, rounds)
    line = "from seqplan import Client"
    yield _race(line, lambda: [sys.executable, "-c", line], pandas, pandas, 1, rounds)
    spec, outs = folder / "tiny.json", (folder / f"out{number}" for number in count())
    spec.write_text(json.dumps(TINY))
    yield _race(
        "seqplan run, tiny spec",
        lambda: [COMMAND, "run", spec, "--workers", _WORKERS, "--out", next(outs)],
        "its libraries and a LocalCluster",
        _BARE,
        2,
        rounds,
    )


def large_job(folder: Path, replicates: int) -> None:
    """The values are made up, as their cost is the same. The helper's imports are timed too."""
    results = preset("ghaffari-2013", replicates)
    results.study = results.study.model_copy(update={"replicates": replicates})
    rows = []
    with closing(Lab(folder)) as lab:
        lab.store(results, "large")
        server = lab.running.server
        for file in ("summary.csv", "densities.csv", "report.pdf"):
            row: Row = {"download": file}
            for asking in ("seconds", "asked again"):
                start = time.perf_counter()
                lab.fetch(f"/v1/jobs/large/{file}")
                row[asking] = time.perf_counter() - start
            helpers = [child for child in server.children() if "helpers" in child.cmdline()[-1]]
            row["helper's peak, MB"] = sum(map(peak_megabytes, helpers))
            rows.append(
                row | {"API's peak, MB": peak_megabytes(psutil.Process(server.process.pid))}
            )
    print_table(f"{results.outcomes.values.size:,} results, from the store over HTTP", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["starting", "large-job"])
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    compile_sources()
    with TemporaryDirectory() as folder:
        if options.only != "large-job":
            print_table("Starting", list(starting(Path(folder), 2 if options.quick else 4)))
        if options.only != "starting":
            large_job(Path(folder), 500 if options.quick else 10_300)


if __name__ == "__main__":
    main()
