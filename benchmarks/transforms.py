"""Transforms against DESeq2 and edgeR, and metrics against scikit-learn and SciPy."""

import argparse
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy import stats
from sklearn import metrics as sklearn

from benchmarks.tables import print_table
from benchmarks.timing import cpu_seconds
from seqplan_workers.evaluation import Evaluation
from seqplan_workers.metrics import METRICS
from seqplan_workers.metrics.predictions import Predictions
from seqplan_workers.models.base import Inputs
from seqplan_workers.models.negative_binomial.model import NegativeBinomial
from seqplan_workers.models.transcriptome.model import Transcriptome
from seqplan_workers.transforms import TRANSFORMS

R_SCRIPT = Path(__file__).with_suffix(".R")
PEERS = {
    "log-cpm": "edgeR cpm",
    "tmm": "edgeR calcNormFactors, cpm",
    "vst": "DESeq2 varianceStabilizingTransformation",
    "rlog": "DESeq2 rlog",
}
# DESeq2's rlog takes minutes on large inputs. Its genes are fitted one by one, so it is timed on
# this many cells' worth of them and scaled up, unless --full is given.
RLOG_CELLS = 100_000
EVALUATION = Evaluation(test_samples=200)


def draw(model):
    return next(model.draw([model], EVALUATION, 1, Inputs()))[1]


def inputs(quick):
    """Yield a name, training counts and test counts."""
    models = {
        "benchmark": NegativeBinomial(samples=37, genes=500),
        "transcriptome": Transcriptome(samples=100, genes=20_000),
        "shallow, 75% of genes unread": Transcriptome(samples=129, genes=13_000, reads="2M"),
    }
    for name, model in list(models.items())[: 1 if quick else None]:
        drawn = draw(model)
        unread = 3 * model.genes if "unread" in name else 0
        yield (
            name,
            *(np.pad(s.values(), [(0, 0), (0, unread)]) for s in (drawn.training, drawn.test)),
        )


def r_seconds(counts, rlog_genes):
    """Return the CPU seconds of each peer in R, or nothing where R is not installed."""
    if not shutil.which("Rscript"):
        return {}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "counts")
        counts.astype(np.int32).tofile(file)
        command = ["Rscript", R_SCRIPT, file, *map(str, (*counts.shape, rlog_genes))]
        lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return {name: float(seconds) for name, seconds in map(str.split, lines.splitlines())}


def transform_rows(quick, full):
    for name, training, test in inputs(quick):
        samples, genes = training.shape
        expressed = int(training.any(axis=0).sum())
        rlog_genes = expressed if full else min(expressed, RLOG_CELLS // samples)
        in_r = r_seconds(training, rlog_genes)
        for transform_name, peer in PEERS.items():
            transform = TRANSFORMS[transform_name]()
            seconds = cpu_seconds(partial(transform.fit, training))
            per_piece = cpu_seconds(partial(transform.fit(training).apply, test, np.arange(100)))
            row = {
                "input": f"{samples} × {genes:,}, {name}",
                "transform": transform_name,
                "fit, ms": 1e3 * seconds,
                "new sample (100 genes), µs": 1e6 * per_piece / len(test),
            }
            if in_r:
                scale = expressed / rlog_genes if transform_name == "rlog" else 1
                row["peer"] = peer + (f" (scaled from {rlog_genes:,} genes)" if scale > 1 else "")
                row["peer, ms"] = 1e3 * scale * in_r[transform_name]
                row["ratio"] = scale * in_r[transform_name] / seconds
            if transform_name == "vst" and "vst-subset" in in_r:
                row["ratio to vst() on 1,000 genes"] = in_r["vst-subset"] / seconds
            yield row


def metric_rows(samples):
    random = np.random.default_rng(1)
    truth = random.random(samples) < 0.3
    scores = stats.norm.cdf(random.normal(truth - 0.5))
    classes, low = scores > 0.5, scores <= 0.4
    peers = {
        "error": lambda: sklearn.zero_one_loss(truth, classes),
        "balanced_error": lambda: sklearn.balanced_accuracy_score(truth, classes),
        "accuracy": lambda: sklearn.accuracy_score(truth, classes),
        "sensitivity": lambda: sklearn.recall_score(truth, classes),
        "specificity": lambda: sklearn.recall_score(truth, classes, pos_label=False),
        "ppv": lambda: sklearn.precision_score(truth, classes),
        "ks": lambda: stats.ks_2samp(scores[truth], scores[~truth], method="asymp"),
        "auc": lambda: sklearn.roc_auc_score(truth, scores),
        "partial_gini": lambda: sklearn.roc_auc_score(truth[low], scores[low]),
        "h_measure": lambda: sklearn.roc_curve(truth, scores),  # only the first step of H
        "brier": lambda: sklearn.brier_score_loss(truth, scores),
    }
    for name, peer in peers.items():
        compute = METRICS[name].compute
        ours = cpu_seconds(lambda f=compute: f(Predictions(truth, classes, scores)), 0.05)
        theirs = cpu_seconds(peer, 0.05)
        yield {
            "samples": samples,
            "metric": name,
            "µs": 1e6 * ours,
            "peer, µs": 1e6 * theirs,
            "ratio": theirs / ours,
        }


def model_rows(quick):
    random = np.random.default_rng(1)
    for model in (
        NegativeBinomial(samples=80, genes=500),
        Transcriptome(samples=37 if quick else 200),
    ):
        population = model.population(1)
        shape, means = 1 / population.dispersions, population.means[0]
        if model.reads:
            means = means * model.reads[0] / 1e6
        size = (model.samples, model.genes)
        theirs = cpu_seconds(
            partial(random.negative_binomial, shape, shape / (shape + means), size)
        )
        ours = cpu_seconds(lambda model=model: draw(model).training.values())
        yield {
            "model": f"{model.name}, {model.samples} × {model.genes:,}",
            "ns a count": 1e9 * ours / (model.samples * model.genes),
            "ratio to NumPy": theirs / ours,
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="small inputs only")
    parser.add_argument("--full", action="store_true", help="run DESeq2's rlog on every gene")
    options = parser.parse_args()
    print_table("Transforms", list(transform_rows(options.quick, options.full)))
    sizes = [3000] if options.quick else [37, 3000, 30_000]
    print_table("Metrics", [row for size in sizes for row in metric_rows(size)])
    print_table("Negative-binomial counts", list(model_rows(options.quick)))


if __name__ == "__main__":
    main()
