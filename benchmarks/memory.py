"""Run admitted specs on a real worker, and compare memory and disk with what was promised."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.tables import print_table
from support.footprints import HARD_CASES, MOST_EXCESS, Scales, random_cases
from support.servers import Server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=30, help="random ones, after the hard ones")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="*", help="the cases whose names hold one of these words")
    options = parser.parse_args()
    cases = HARD_CASES | random_cases(options.seed, options.cases)
    if options.only:
        cases = {name: cases[name] for name in cases if any(w in name for w in options.only)}
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder, "data"), workers=1, worker_memory="8GB")
        try:
            scales = Scales(server, Path(folder))
            rows = [{"case": name} | row for name in cases if (row := scales.weigh(cases[name]))]
        finally:
            server.stop()
    print_table("A worker's peak memory and a job's disk, against their estimates", rows)
    if any(row["memory ratio"] > MOST_EXCESS or row["disk ratio"] > 1 for row in rows):
        raise SystemExit("An estimate was passed.")


if __name__ == "__main__":
    main()
