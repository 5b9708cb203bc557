"""What a lab waits for, from command to report with the defaults, in replicates of baseline.py.

`compiling` is the seconds that an empty cache of kernels adds.
"""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.ghaffari import baseline_seconds
from benchmarks.tables import print_table
from benchmarks.timing import command_seconds, compile_sources

_CLASSES = ["KD", "MISC"]
_PILOT_PER_CLASS = 12


def commands(cohort: Path, folder: Path) -> dict[str, tuple[list[object], int]]:
    """Return each command's words, and the replicates of the baseline that it may take."""
    counts = pd.read_csv(cohort / "counts.tsv.gz", sep="\t", index_col=0)
    sheet = pd.read_csv(cohort / "samples.csv", index_col=0)[["diagnosis"]]
    whole = sheet[sheet["diagnosis"].isin(_CLASSES)]
    pilot = whole.groupby("diagnosis").sample(_PILOT_PER_CLASS, random_state=0)

    def files(name: str, samples: pd.DataFrame) -> list[object]:
        table, labels = folder / f"{name}.tsv", folder / f"{name}.csv"
        counts[samples.index].to_csv(table, sep="\t")
        samples.to_csv(labels)
        return [table, "--sheet", labels, "--label", "diagnosis"]

    return {
        f"plan from {len(pilot)} samples": (["plan", *files("pilot", pilot)], 120),
        "plan --spec no-pilot": (["plan", "--spec", "no-pilot"], 80),
        f"evaluate on {len(whole)} samples": (["evaluate", *files("whole", whole)], 80),
    }


def seconds_for(words: list[object], out: Path) -> float:
    command = [sys.executable, "-m", "seqplan", *words, "--workers", 2, "--out", out]
    return command_seconds(command)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public cohorts")
    cohort, rows = parser.parse_args().data / "cfrna_children", []
    compile_sources()
    replicate = baseline_seconds(180, (25e6, 25.05e6), 3)
    with TemporaryDirectory() as name:
        folder = Path(name)
        for title, (words, limit) in commands(cohort, folder).items():
            os.environ["NUMBA_CACHE_DIR"] = str(folder / f"kernels of {title}")
            cold, warm = (
                seconds_for([*words, "--set", "replicates=4"], folder / f"{cache} {title}")
                for cache in ("cold", "warm")
            )
            seconds = seconds_for(words, folder / title)
            times = {"seconds": seconds, "in baseline replicates": seconds / replicate}
            rows.append({"command": title, **times, "limit": limit, "compiling": cold - warm})
    print_table(f"On two workers and a warm cache; a replicate takes {replicate:.3f} s", rows)


if __name__ == "__main__":
    main()
