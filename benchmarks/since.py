"""The Ghaffari study and its single scenario, beside a checkout of an earlier commit.

Each checkout runs in a process of its own, with a worker's settings. They take turns, so that a
busy machine slows both alike.
"""

import argparse
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.tables import print_table
from seqplan_service.cluster.config import MALLOC

HERE = Path(__file__).parent
STUDIES = {"ghaffari-2013": 2, "180 samples, 25M reads": 50}  # replicates in a turn


@contextmanager
def runner(checkout: Path) -> Iterator[subprocess.Popen[str]]:
    folders = os.pathsep.join(str(checkout.resolve() / each) for each in ("service", "workers"))
    with subprocess.Popen(
        [sys.executable, "-P", HERE / "since_runner.py"],
        env=os.environ | MALLOC | {"PYTHONPATH": folders, "OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield process


def take_turn(process: subprocess.Popen[str], study: str, replicates: range) -> tuple[float, str]:
    """Return the CPU seconds for a replicate, and a hash of the results."""
    print(study, replicates.start, replicates.stop, sep="\t", file=process.stdin, flush=True)
    seconds, digest = process.stdout.readline().split()
    return float(seconds) / len(replicates), digest


def compare(earlier: Path, turns: int) -> Iterator[dict[str, object]]:
    with runner(earlier) as old, runner(HERE.parent) as new:
        for study, count in STUDIES.items():
            batches = [range(turn * count, (turn + 1) * count) for turn in range(turns + 1)]
            pairs = [[take_turn(each, study, batch) for each in (old, new)] for batch in batches]
            seconds = [(before, now) for (before, _), (now, _) in pairs[1:]]  # the first compiles
            yield {
                "study": study,
                "earlier (ms a replicate)": 1e3 * statistics.median(pair[0] for pair in seconds),
                "now (ms)": 1e3 * statistics.median(pair[1] for pair in seconds),
                "times as fast": statistics.median(before / now for before, now in seconds),
                "same results": all(before == now for (_, before), (_, now) in pairs),
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a folder that holds the earlier commit")
    parser.add_argument("--turns", type=int, default=15)
    options = parser.parse_args()
    if not (options.checkout / "workers" / "seqplan_workers").is_dir():
        parser.error(f"{options.checkout} is not a checkout of seqplan")
    print_table("CPU time in a worker", list(compare(options.checkout, options.turns)))


if __name__ == "__main__":
    main()
