"""Tables and the report of a 10-million-result job, against plain pandas and SciPy.

Run `python -m benchmarks.results [--quick]`. The values are made up: their cost is the same.
"""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.tables import print_table
from benchmarks.timing import cpu_seconds
from seqplan_service import figures, report
from seqplan_service.results.csv_text import to_csv
from seqplan_service.results.densities import POINTS
from seqplan_service.results.tables import TABLES, replicate_frames
from tests.service.results.held import Held
from tests.service.results.specs import preset, simulated

_PEER_CELLS = 20  # SciPy's estimate is timed on these and scaled up


def _long(results: Held) -> pd.DataFrame:
    values = results.values(results.study.metrics[0])
    replicate, scenario, pipeline = np.indices(values.shape, dtype=np.int32).reshape(3, -1)
    columns = {"replicate": replicate, "scenario": scenario, "pipeline": pipeline}
    return pd.DataFrame({**columns, "value": values.ravel()})


def _pandas_summary(frame: pd.DataFrame) -> object:
    groups = frame.groupby(["scenario", "pipeline"])["value"]
    return groups.agg(["count", "mean", "sem", "std"]), groups.quantile([0.05, 0.5, 0.95])


def _scipy_densities(values: np.ndarray) -> None:
    for cell in values.reshape(len(values), -1).T[:_PEER_CELLS]:
        stats.gaussian_kde(cell)(np.linspace(cell.min(), cell.max(), POINTS))


def _scipy_ranks(values: np.ndarray) -> object:
    ranks = stats.rankdata(-values, axis=-1)
    return ranks.mean(axis=0), stats.sem(ranks, axis=0)


def _once(call: Callable[[], object]) -> float:
    return cpu_seconds(call, warm_up=False)


def _against_peers(results: Held) -> list[dict[str, object]]:
    values, frame = results.values(results.study.metrics[0]), _long(results)
    piece = pd.concat(islice(replicate_frames(results), 2))
    cells = values[0].size
    peers = {
        "summary": ("pandas groupby", _once(lambda: _pandas_summary(frame))),
        "densities": (
            "scipy gaussian_kde",
            _once(lambda: _scipy_densities(values)) * cells / min(cells, _PEER_CELLS),
        ),
        "ranks": ("scipy rankdata", _once(lambda: _scipy_ranks(values))),
    }
    ours = {name: _once(lambda name=name: TABLES[name](replace(results))) for name in peers}
    name = f"CSV of {len(piece):,} rows"
    peers[name] = ("pandas to_csv", _once(lambda: piece.to_csv(index=False)))
    ours[name] = _once(lambda: to_csv(piece))
    return [
        {"task": task, "seqplan, s": ours[task], "peer": peer, "peer, s": seconds}
        | {"times faster": seconds / ours[task]}
        for task, (peer, seconds) in peers.items()
    ]


def _everything(replicates: int | None) -> dict[str, object]:
    """Run in a new process, for its peak memory. That includes the results themselves."""
    results = preset("ghaffari-2013", replicates) if replicates else simulated(20)
    row: dict[str, object] = {"results": f"{results.outcomes.values.size:,}"}
    steps = {
        "tables, s": lambda: [to_csv(table(results)) for table in TABLES.values()],
        "report, s": lambda: report.render(results),
        "all figures as PNG, s": lambda: [
            figures.render(results, name, "png") for name in figures.available(results)
        ],
    }
    for name, step in steps.items():
        start = time.process_time()
        step()
        row[name] = time.process_time() - start
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return row | {"peak memory, MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit}


def main() -> None:
    replicates = 500 if "--quick" in sys.argv else 10_300
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        print_table("Everything that a job gives", list(pool.map(_everything, [None, replicates])))
    for results in (preset("ghaffari-2013", replicates), preset("ghaffari-2013", 37)):
        print_table(f"Tables of {results.outcomes.values.size:,} results", _against_peers(results))


if __name__ == "__main__":
    main()
