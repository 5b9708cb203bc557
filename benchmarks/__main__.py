"""Time every feature beside its fastest peer, and through HTTP, the client and the command line.

In this process times are CPU time on one thread, with the workers' malloc settings. Through the
server they are wall time, so they need a quiet machine. The widest input is timed in this process
only.
"""

import argparse
import importlib
import warnings
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from benchmarks.features.contest import Timing
from benchmarks.features.findings import print_findings, print_subject
from benchmarks.features.lab import Lab
from benchmarks.features.sizes import SIZES, WIDE, Size
from benchmarks.timing import allocate_as_a_worker

SUBJECTS = ("models", "transforms", "selections", "classifiers", "metrics", "readers", "downloads")


def time_subject(subject: str, sizes: Sequence[Size], lab: Lab, served: bool) -> list[Timing]:
    module = importlib.import_module(f"benchmarks.features.{subject}")
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):  # peers warn a lot
        return [
            (contest if served and contest.size is not WIDE else replace(contest, ways={})).run()
            for contest in module.contests(sizes, lab)
        ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SUBJECTS, default=SUBJECTS)
    parser.add_argument("--quick", action="store_true", help="the small and usual inputs only")
    parser.add_argument("--no-server", action="store_true", help="in this process only")
    options = parser.parse_args()
    allocate_as_a_worker()
    sizes, timings = SIZES[: 2 if options.quick else None], {}
    with TemporaryDirectory() as folder, closing(Lab(Path(folder))) as lab:
        for subject in options.only:
            timings[subject] = time_subject(subject, sizes, lab, not options.no_server)
            print_subject(subject, timings[subject])
    print_findings(timings)


if __name__ == "__main__":
    main()
