"""Whether the default pipelines reach the error of 50 genes by t-test from half the samples.

    python -m benchmarks.defaults --data FOLDER [--splits N] [--no-rivals]

Training sets have equal classes, all other samples test, and every pipeline gets the same splits.
Errors are balanced. None of the seven tasks took part in choosing the defaults' constants.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.tables import print_table
from seqplan_workers.dataset import Dataset
from seqplan_workers.engine.fitting import fit_all, numbered
from seqplan_workers.engine.predicting import predict_all
from seqplan_workers.metrics import METRICS
from seqplan_workers.models.default_pipelines import ALL_GENES_AND_PANELS
from seqplan_workers.samples import HeldSamples, Pool
from seqplan_workers.spec.pipelines import distinct_pipelines
from support.tasks import TASKS

PLASMA, SEX = "plasma: KD or MISC", "lymphoblasts: sex"
SEVEN = (
    *("glioma: histology", "glioma: grade", "glioma: codeletion", "kidney: grade"),
    *("uterus: grade", "uterus: histology", PLASMA),
)
SIZES = (24, 48, 96)
MARGIN = 0.005

DEFAULTS = ("all genes", "50 genes", "10 genes")
T_TEST = {
    "50 by t-test": {"selection": "t-test", "classifier": {"name": "lda", "shrinkage": 0.5}},
}
_TUNED = {"selection": "expressed", "tuning": "cv", "folds": 5}
_SVM = {"estimator": "SVC", "settings": {"kernel": "linear"}, "grid": {"C": [1e-4, 1e-3, 1e-2, 1]}}
_FOREST = {"estimator": "RandomForestClassifier", "settings": {"n_estimators": 500}}
RIVALS = {
    # The tests hold this one to scikit-learn's and glmnet's answers, and it is far quicker.
    "elastic net": _TUNED | {"classifier": "elastic-net"},
    "linear SVM": _TUNED | {"classifier": {"name": "sklearn", **_SVM}},
    "forest": {"selection": "expressed", "classifier": {"name": "sklearn", **_FOREST}},
}


def mean_errors(
    dataset: Dataset, size: int, splits: int, others: dict[str, dict]
) -> dict[str, float]:
    blocks = [{"transform": "log-cpm", "features": 50} | block for block in others.values()]
    pipelines = numbered(distinct_pipelines([ALL_GENES_AND_PANELS, *blocks]))
    pool, labels, errors = Pool(dataset.counts), np.array(dataset.facts.labels), []
    for split in range(splits):
        random, trains = np.random.default_rng([size, split]), np.zeros(len(labels), dtype=bool)
        for label in (False, True):
            trains[random.choice(np.flatnonzero(labels == label), size // 2, replace=False)] = True
        training, test = (
            HeldSamples(pool, labels[side], members=np.flatnonzero(side))
            for side in (trains, ~trains)
        )
        fits = fit_all(pipelines, training, None, split, calibrate=False)
        answers = predict_all(fits, test, False)
        errors.append([METRICS["balanced_error"].compute(answers[fit]) for fit in fits])
    return dict(zip([*DEFAULTS, *others], np.mean(errors, axis=0).tolist(), strict=True))


def criteria(table: pd.DataFrame) -> list[dict]:
    """The best default is one pipeline for all seven tasks, and is not chosen task by task."""
    means = table.loc[list(SEVEN)].groupby("samples").mean()
    best = means[list(DEFAULTS)].min(axis=1)
    rows = []
    for size in SIZES[:-1]:
        limits = {f"50 by t-test at {2 * size}": means.loc[2 * size, "50 by t-test"]}
        limits |= {name: means.loc[size, name] for name in RIVALS if name in means}
        rows += [(f"{size} samples against {k}", best[size], v + MARGIN) for k, v in limits.items()]
    for task, limit in (PLASMA, 0.10), (SEX, 0.03):
        rows.append(
            (
                f"{task}, {SIZES[-1]} samples",
                table.loc[(task, SIZES[-1]), list(DEFAULTS)].min(),
                limit,
            )
        )
    return [
        {"criterion": name, "error": error, "limit": limit, "met": error <= limit}
        for name, error, limit in rows
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public cohorts")
    parser.add_argument("--splits", type=int, default=40)
    parser.add_argument("--no-rivals", action="store_true", help="leave out the slow classifiers")
    options = parser.parse_args()
    tasks, rows = {str(task): task for task in TASKS}, []
    with threadpool_limits(1):
        for name in (*SEVEN, SEX):
            dataset = tasks[name].dataset(options.data)
            for size in SIZES:
                contested = name in SEVEN and size < SIZES[-1] and not options.no_rivals
                others = T_TEST | RIVALS if contested else T_TEST
                errors = mean_errors(dataset, size, options.splits, others)
                rows.append({"task": name, "samples": size, **errors})
    table = pd.DataFrame(rows).set_index(["task", "samples"])
    means = table.loc[list(SEVEN)].groupby("samples").mean().reset_index()
    print_table("Each task", rows)
    print_table("Mean of the seven tasks", means.fillna("").to_dict("records"))
    print_table("Criteria", criteria(table))


if __name__ == "__main__":
    main()
