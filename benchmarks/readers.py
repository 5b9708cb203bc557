"""Time and peak memory for a table of 60,000 genes × 1,000 samples, beside pandas.

Each reader runs in a fresh process, whose peak memory includes its imports.
"""

import argparse
import multiprocessing
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import psutil

from benchmarks.features.readers import TEXT, made_up, ours, save_text, theirs
from benchmarks.server import peak_megabytes
from benchmarks.tables import print_table
from benchmarks.timing import cpu_seconds


def measure(read: Callable[[list[Path]], object], paths: list[Path]) -> dict[str, float]:
    seconds = cpu_seconds(lambda: read(paths), warm_up=False)
    return {"seconds": seconds, "peak MB": peak_megabytes(psutil.Process())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    genes, samples = (6_000, 100) if parser.parse_args().quick else (60_000, 1_000)
    readers = {"seqplan": ours} | {name: partial(theirs, load) for name, load in TEXT.items()}
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        paths = save_text(made_up(genes, samples), Path(folder, "counts.tsv"))
        rows = [
            {"reader": name} | pool.submit(measure, read, paths).result()
            for name, read in readers.items()
        ]
    print_table(f"Reading {genes:,} genes × {samples:,} samples", rows)


if __name__ == "__main__":
    main()
