"""`seqplan plan` on the 52,580 × 129 cohort, from command to report, beside baseline.py."""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.ghaffari import baseline_seconds
from benchmarks.tables import print_table

BASELINE_REPLICATES = 600


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public cohorts")
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    cohort = options.data / "montgomery_pickrell"
    limit = BASELINE_REPLICATES * baseline_seconds(180, (25e6, 25.05e6), 3)
    with TemporaryDirectory() as out:
        command = [Path(sys.executable).with_name("seqplan"), "plan", cohort / "counts.tsv.gz"]
        command += ["--sheet", cohort / "samples.csv", "--label", "sex", "--target-error", "0.05"]
        command += ["--workers", "2", "--out", out, *["--set", "replicates=10"] * options.quick]
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
    row = {"plan seconds": seconds, "baseline seconds": limit, "share": seconds / limit}
    print_table(f"Planning beside {BASELINE_REPLICATES} replicates of the baseline", [row])


if __name__ == "__main__":
    main()
