"""Each transform's fit, against DESeq2 and edgeR where R has them."""

import shutil
import subprocess
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.features.contest import Contest
from benchmarks.features.lab import Lab
from benchmarks.features.sizes import Size, cohort
from benchmarks.features.studies import one_job
from seqplan_workers.arrays import Floats
from seqplan_workers.transforms import TRANSFORMS


def _r_seconds(sizes: Sequence[Size], folder: Path) -> dict[tuple[str, str], dict[str, float]]:
    """Return the peers' CPU seconds by size and transform. R starts once, as that is slow."""
    if not shutil.which("Rscript"):
        return {}
    command: list[Path | str] = ["Rscript", Path(__file__).with_suffix(".R")]
    for size in sizes:
        cohort(size).values().astype(np.int32).tofile(folder / size.name)
        command += [folder / size.name, str(size.genes)]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return {
        (size, transform): {peer: float(seconds)}
        for size, transform, peer, seconds in (line.split("\t") for line in lines)
    }


def _numpy_log_cpm(counts: Floats) -> Floats:
    return np.log2(counts * (1e6 / counts.sum(axis=1, keepdims=True)) + 1)


def _fitted(name: str, counts: Floats) -> Floats:
    return TRANSFORMS[name]().fit(counts).training


def contests(sizes: Sequence[Size], lab: Lab) -> Iterator[Contest]:
    in_r = _r_seconds(sizes, lab.folder)
    for size in sizes:
        counts = cohort(size).values()
        for name in TRANSFORMS:
            in_numpy = {"NumPy": partial(_numpy_log_cpm, counts)} if name == "log-cpm" else {}
            peers = in_r.get((size.name, name), {}) | in_numpy
            yield Contest(name, size, size.shape, size.cells, partial(_fitted, name, counts), peers)
        yield one_job(lab, size, transform=list(TRANSFORMS))
