"""`evaluate` and `plan` on the 52,580 × 129 cohort, from command to report, beside baseline.py."""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.ghaffari import baseline_seconds
from benchmarks.tables import print_table

# Each command, with the replicates of the baseline that it should take less time than.
COMMANDS = {"evaluate": 400, "plan --target-error 0.05": 600}


def seconds_for(words: str, cohort: Path) -> float:
    with TemporaryDirectory() as out:
        command = [sys.executable, "-m", "seqplan", *words.split(), cohort / "counts.tsv.gz"]
        command += ["--sheet", cohort / "samples.csv", "--label", "sex"]
        start = time.perf_counter()
        subprocess.run([*command, "--workers", "2", "--out", out], check=True, capture_output=True)
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public cohorts")
    cohort = parser.parse_args().data / "montgomery_pickrell"
    replicate = baseline_seconds(180, (25e6, 25.05e6), 3)
    rows = [
        {"command": words, "seconds": seconds, "in baseline replicates": seconds / replicate}
        | {"limit": limit}
        for words, limit in COMMANDS.items()
        for seconds in [seconds_for(words, cohort)]
    ]
    print_table("A real cohort with default settings, on two workers", rows)


if __name__ == "__main__":
    main()
