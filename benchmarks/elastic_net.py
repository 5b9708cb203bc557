"""The path of 40 penalties that tunes `elastic-net`, beside R's glmnet, in CPU time on one thread.

Both get the same scaled genes, weights and penalties. `excess` is how far the objective lies above
its minimum, at the worst penalty. glmnet runs at its default threshold, 1e-7, and at the loosest
that converges as far as seqplan does. It needs `Rscript` and the package glmnet.
"""

import argparse
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.features.sizes import draw
from benchmarks.tables import print_table
from benchmarks.timing import cpu_seconds
from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.classifiers.base import Training
from seqplan_workers.classifiers.coordinate_descent import fit_path
from seqplan_workers.classifiers.elastic_net import ElasticNet
from seqplan_workers.classifiers.log_loss import log_losses
from seqplan_workers.classifiers.odds import against_class_0, sample_weights
from seqplan_workers.engine.scaling import Scaling
from seqplan_workers.models.transcriptome.model import Transcriptome
from seqplan_workers.selections.scores import highest
from seqplan_workers.transforms.log_cpm import LogCpm

TARGET = 2
_SHAPES = (  # samples, genes, classes
    (40, 50, 2),
    (160, 50, 2),
    (100, 1000, 2),
    (160, 8000, 2),
    (1000, 500, 2),
    (1000, 12_000, 2),
    (150, 2000, 3),
)
_THRESHOLDS = ("1e-7", "1e-8", "1e-9", "1e-10", "1e-11")


@dataclass
class Problem:
    columns: Floats  # gene × sample
    labels: Labels
    weights: Floats
    l1_ratio: float
    penalties: Floats

    def solve(self) -> tuple[Floats, Floats]:
        return fit_path(self.columns, self.labels, self.weights, self.l1_ratio, self.penalties)

    def objectives(self, slopes: Floats, intercepts: Floats) -> Floats:
        """From penalty × score × gene slopes, and penalty × score intercepts."""
        log_odds = against_class_0((slopes @ self.columns).mT + intercepts[:, None])
        sizes = self.l1_ratio * np.abs(slopes) + (1 - self.l1_ratio) * slopes**2 / 2
        losses = log_losses(log_odds, self.labels) @ self.weights
        return losses + self.penalties * sizes.sum(axis=(1, 2))


def problem_of(samples: int, genes: int, classes: int, l1_ratio: float) -> Problem:
    """The most expressed genes of a simulated transcriptome, whose genes are correlated."""
    drawn = draw(Transcriptome(samples=samples, classes=classes, reads=5e6)).training
    counts, labels = drawn.values(), drawn.labels
    chosen = highest(counts.mean(axis=0), genes)
    values = LogCpm().fit(counts).training[:, chosen]
    training = Training(Scaling(values).apply(values), labels, True, 0, chosen)
    penalties = [each.penalty for each in ElasticNet(l1_ratio=l1_ratio).candidates(training)]
    weights = sample_weights(labels, balanced=True) / len(labels)
    return Problem(training.values.T, labels, weights, l1_ratio, np.array(penalties))


def in_glmnet(problem: Problem, folder: Path) -> list[tuple[float, Floats]]:
    """Return the seconds and the objectives at each threshold."""
    for name in ("labels", "weights", "penalties"):
        getattr(problem, name).astype(np.float64).tofile(folder / name)
    problem.columns.tofile(folder / "values")
    script = Path(__file__).with_suffix(".R")
    command = ["Rscript", str(script), str(folder), str(problem.l1_ratio), *_THRESHOLDS]
    seconds = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()
    results = []
    for threshold, taken in zip(_THRESHOLDS, seconds, strict=True):
        shape = -1, len(problem.penalties), 1 + len(problem.columns)
        fitted = np.fromfile(folder / threshold).reshape(shape).swapaxes(0, 1)
        results.append((float(taken), problem.objectives(fitted[..., 1:], fitted[..., 0])))
    return results


def compared(problem: Problem, folder: Path) -> dict[str, object]:
    seconds, ours = cpu_seconds(problem.solve, 0.3), problem.objectives(*problem.solve())
    times, theirs = zip(*in_glmnet(problem, folder), strict=True)
    objectives = np.array([ours, *theirs])
    excess, *excesses = (objectives - objectives.min(axis=0)).max(axis=1).tolist()
    matched = next((place for place, each in enumerate(excesses) if each <= excess), -1)
    return {
        "ms": 1000 * seconds,
        "excess": excess,
        "glmnet's ms": 1000 * times[0],
        "glmnet's excess": excesses[0],
        "times faster": times[0] / seconds,
        "matching threshold": _THRESHOLDS[matched],
        "times faster there": times[matched] / seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the three smallest inputs only")
    shapes = _SHAPES[: 3 if parser.parse_args().quick else None]
    if not shutil.which("Rscript"):
        parser.error("Rscript is not on the PATH; install R and its package glmnet")
    with TemporaryDirectory() as folder, threadpool_limits(1):
        rows = [
            {"samples × genes": f"{samples:,} × {genes:,}", "classes": classes, "l1_ratio": ratio}
            | compared(problem_of(samples, genes, classes, ratio), Path(folder))
            for samples, genes, classes in shapes
            for ratio in (0.5, 1.0)
        ]
    print_table(f"Elastic-net paths; the target is {TARGET} times as fast as glmnet", rows)


if __name__ == "__main__":
    main()
