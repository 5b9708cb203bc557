"""The negative-binomial study beside an independent run of it in R.

R's figures come from 14 to 16 data sets a scenario, with DESeq2, glm, kernlab, rpart,
randomForest, PoiClaClu and NBLDA. Means agree if they differ by no more than three combined
standard errors plus 0.02, which allows for differences between libraries.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import rankdata

from seqplan_service.presets import presets
from seqplan_workers.arrays import Floats
from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.spec.expand import expand
from seqplan_workers.spec.text import read_spec

CLASSIFIERS = ("logistic", "svm", "cart", "forest", "svm linear", "plda", "nblda")
_NOT_IN_THE_PAPER = [
    {"name": "svm", "kernel": "linear", "cost": 1, "calibration": "platt"},
    {"name": "plda", "prior": 0.5, "fold_size_factors": "quantile"},
    {"name": "nblda", "prior": 0.5, "rho": 0, "epsilon": 0},
]
BLOCKS: dict[str, dict[str, Any]] = {
    "5% DE": {"genes": [50, 500], "de_fraction": 0.05, "signal": 1},
    "50% DE": {"genes": [50, 500], "de_fraction": 0.5, "signal": 1},
    "weak signal": {"genes": 50, "de_fraction": 0.5, "signal": 0.2},
}
# For each of CLASSIFIERS: accuracy, its standard error, AUC and its standard error.
R_RESULTS = {
    "5% DE": (
        (0.5806, 0.0118, 0.5991, 0.0133),
        (0.8367, 0.0096, 0.8705, 0.0111),
        (0.8611, 0.0098, 0.8602, 0.0098),
        (0.8842, 0.0096, 0.91, 0.0105),
        (0.8461, 0.0095, 0.8785, 0.0108),
        (0.9122, 0.0082, 0.9333, 0.0087),
        (0.8757, 0.0089, 0.9022, 0.0098),
    ),
    "50% DE": (
        (0.7803, 0.0111, 0.809, 0.0124),
        (0.9945, 0.0018, 0.9971, 0.0013),
        (0.9425, 0.0053, 0.9415, 0.0056),
        (0.99, 0.0027, 0.9947, 0.002),
        (0.9941, 0.0021, 0.999, 0.0004),
        (0.9938, 0.002, 0.9987, 0.0008),
        (0.9952, 0.0017, 0.9985, 0.0011),
    ),
    "weak signal": (
        (0.5856, 0.0155, 0.6012, 0.0159),
        (0.7918, 0.0096, 0.8373, 0.0122),
        (0.7191, 0.0117, 0.7129, 0.0118),
        (0.7992, 0.011, 0.8324, 0.0124),
        (0.8092, 0.012, 0.849, 0.0122),
        (0.8224, 0.0099, 0.8592, 0.0123),
        (0.8296, 0.0122, 0.8696, 0.0116),
    ),
}


def paper_spec() -> dict[str, Any]:
    return read_spec(presets()["pramana-2022"].text)


def run_block(block: str, replicates: int) -> Floats:
    """Return replicate × scenario × classifier × the paper's six metrics."""
    spec = paper_spec()
    spec["data"] |= {"samples": [40, 80], **BLOCKS[block]}
    spec["analysis"]["classifier"] += _NOT_IN_THE_PAPER
    study = expand(spec)
    # Scenarios of one replicate share draws, so each takes its own replicates, as in R.
    bundles = (
        Bundle.of(study, [scenario], range(scenario * replicates, (scenario + 1) * replicates))
        for scenario in range(len(study.scenarios))
    )
    return np.concatenate([run_bundle(bundle).values for bundle in bundles], axis=1)


def compare(block: str, values: Floats) -> list[dict[str, Any]]:
    """Set each classifier's pooled accuracy and AUC beside R's."""
    replicates, scenarios = values.shape[:2]
    means = values.mean(axis=(0, 1))
    errors = np.sqrt(values.var(axis=0, ddof=1).sum(axis=0) / replicates) / scenarios
    metrics, ranks = paper_spec()["metrics"], mean_ranks(values[:, :, :4], paper_spec()["metrics"])
    rows = []
    for index, (name, in_r) in enumerate(zip(CLASSIFIERS, R_RESULTS[block], strict=True)):
        row: dict[str, Any] = {"classifier": name, "agrees": True}
        for metric, (mean, error) in {"accuracy": in_r[:2], "auc": in_r[2:]}.items():
            cell = index, metrics.index(metric)
            row |= {metric: float(means[cell]), f"{metric} in R": mean}
            row["agrees"] &= bool(
                abs(means[cell] - mean) <= 3 * np.hypot(errors[cell], error) + 0.02
            )
        rows.append(row | ({"mean rank": float(ranks[index])} if index < len(ranks) else {}))
    return rows


def mean_ranks(values: Floats, metrics: Sequence[str]) -> Floats:
    """Rank classifiers within each data set and metric that all have; the best is highest."""
    signs = np.where(np.equal(metrics, "brier"), -1, 1)
    return np.nanmean(rankdata(values * signs, axis=2), axis=3).mean(axis=(0, 1))
