"""One replicate of the Pramana study against R, and tuning its forest against ranger and ydf.

It needs Rscript with DESeq2, caret, kernlab, randomForest and ranger, and the `benchmarks` extra.
The data are the study's noisiest, where trees are deepest and votes are decided last.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.features.classifiers import ydf_forest
from benchmarks.tables import print_table
from benchmarks.timing import cpu_seconds
from seqplan_workers.arrays import Array, Floats
from seqplan_workers.classifiers.base import Training
from seqplan_workers.classifiers.folds import stratified_folds
from seqplan_workers.classifiers.forest import Forest
from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.engine.counts import draw_counts
from seqplan_workers.spec.expand import expand
from seqplan_workers.transforms import TRANSFORMS
from support.pramana_in_r import paper_spec

SIZES = ((20, 50), (40, 100), (80, 500))


class Replicate:
    """One data set, with the folds and the grid that every contestant uses."""

    def __init__(self, samples: int, genes: int) -> None:
        spec = paper_spec()
        spec["data"] |= {"samples": samples, "genes": genes, "dispersion": 1, "de_fraction": 0.05}
        study = expand(spec)
        self.bundle = Bundle.of(study, [0], range(1))
        self.counts = draw_counts(study, 0, 0)
        kept = ~self.counts.is_test
        self.values = TRANSFORMS["rlog"]().fit(self.counts.matrix[kept].astype(float)).training
        self.labels = self.counts.labels[kept]
        self.folds = stratified_folds(self.labels, 10, key=1)
        self.grid = Forest(search="caret").candidates(self._training(self.folds >= 0))

    def save(self, folder: Path) -> Path:
        folder.mkdir()
        tables: dict[str, Any] = {
            "counts": self.counts.matrix,
            "labels": self.counts.labels,
            "is_test": self.counts.is_test,
            "values": self.values,
            "folds": self.folds,
            "grid": [candidate.mtry for candidate in self.grid],
        }
        for name, table in tables.items():
            np.savetxt(folder / name, table, fmt="%.10g")
        return folder

    def tune(self, try_grid: Callable[[Sequence[Forest], Training, Floats], list[Array]]) -> None:
        right = np.zeros(len(self.grid))
        for fold in np.unique(self.folds):
            out = self.folds == fold
            answers = try_grid(self.grid, self._training(~out), self.values[out])
            right += (answers == self.labels[out]).sum(axis=1)
        try_grid([self.grid[right.argmax()]], self._training(self.folds >= 0), self.values)

    def _training(self, rows: Array) -> Training:
        values = np.asfortranarray(self.values[rows])
        return Training(values, self.labels[rows], False, 1, np.arange(values.shape[1]))


def _ydf_grid(grid: Sequence[Forest], fold: Training, held_out: Floats) -> list[Array]:
    return [ydf_forest(fold.values, fold.labels, held_out, each.mtry) for each in grid]


def _seconds_in_r(replicates: Sequence[Replicate]) -> Floats:
    with tempfile.TemporaryDirectory() as root:
        folders = [each.save(Path(root, str(index))) for index, each in enumerate(replicates)]
        command = ["Rscript", Path(__file__).with_suffix(".R"), *folders]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return np.loadtxt(printed.splitlines(), ndmin=2)


def _row(replicate: Replicate, in_r: float, in_ranger: float) -> dict[str, object]:
    whole = cpu_seconds(lambda: run_bundle(replicate.bundle))
    forest = cpu_seconds(lambda: replicate.tune(Forest().try_grid))
    in_ydf = cpu_seconds(lambda: replicate.tune(_ydf_grid), warm_up=False)
    return {
        "samples × genes": "{} × {}".format(*replicate.counts.matrix.shape),
        "replicate s": whole,
        "R s": in_r,
        "times R": in_r / whole,
        "forest tuning s": forest,
        "ranger s": in_ranger,
        "ydf s": in_ydf,
        "times the faster": min(in_ranger, in_ydf) / forest,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the smallest size only")
    replicates = [Replicate(*size) for size in (SIZES[:1] if parser.parse_args().quick else SIZES)]
    first = replicates[0]
    ydf_forest(first.values, first.labels, first.values)  # so that its import is not timed
    with threadpool_limits(1):
        timed = zip(replicates, _seconds_in_r(replicates), strict=True)
        print_table("One replicate of Pramana 2022", [_row(each, *in_r) for each, in_r in timed])


if __name__ == "__main__":
    main()
