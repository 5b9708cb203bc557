"""Three or more classes: their cost beside two, and the default pipelines on real cohorts."""

import argparse
import warnings
from functools import partial
from pathlib import Path
from typing import Any

from scipy.stats import sem
from threadpoolctl import threadpool_limits

from benchmarks.tables import print_table
from benchmarks.timing import cpu_seconds
from seqplan_workers.classifiers import CLASSIFIERS
from seqplan_workers.metrics import metrics_for
from seqplan_workers.models.base import Inputs
from seqplan_workers.models.default_pipelines import ALL_GENES_AND_PANELS
from seqplan_workers.spec.expand import expand
from support.studies import run_study
from support.tasks import TASKS_OF_SEVERAL_CLASSES, Task

_PANEL = {"transform": "log-cpm", "selection": "t-test", "features": 50}
_COUNTS = {"model": "negative-binomial", "genes": 500, "signal": 0.2}
_REPLICATES = 3
_SPLITS, _PER_CLASS = 60, 15  # of which a fifth is held out, with all the other samples
_RIVALS = [{"name": "sklearn", "estimator": "LogisticRegression", "scale": True}, "forest"]
_COLUMNS = ("all genes", "50 genes", "10 genes", "scikit-learn's logistic", "forest")


def _cases(tuning: str) -> dict[str, dict[str, Any]]:
    cases: dict[str, dict[str, Any]] = {
        name: {
            "data": _COUNTS,
            "analysis": _PANEL | {"classifier": name, "tuning": tuning},
            "metrics": ["balanced_error"],
        }
        for name in CLASSIFIERS
    }
    every_metric = {"metrics": list(metrics_for(3))}
    return cases | {
        "default pipelines, 500 genes": {
            "data": {"model": "transcriptome", "genes": 500},
            **every_metric,
        },
        "default pipelines, 15,000 genes": {"data": {"model": "transcriptome"}, **every_metric},
    }


def _seconds(spec: dict[str, Any], samples: int, classes: int) -> float:
    data = spec["data"] | {"samples": samples, "classes": classes}
    study = expand(spec | {"seed": 1, "data": data, "evaluation": {"test_samples": 200}})
    return cpu_seconds(partial(run_study, study, _REPLICATES)) / _REPLICATES


def _errors(task: Task, folder: Path) -> dict[str, object]:
    dataset = task.dataset(folder)
    classes = len(dataset.facts.classes)
    data = {"samples": _PER_CLASS * classes, "labels": ["real", "shuffled"]}
    rivals = {"selection": "expressed", "classifier": _RIVALS}
    spec = {
        "seed": 1,
        "data": {"model": "resample", "dataset": "d", **data},
        "analysis": [ALL_GENES_AND_PANELS, rivals],
        "metrics": ["balanced_error"],
    }
    outcomes = run_study(expand(spec, lambda _: dataset.facts), _SPLITS, Inputs({"d": dataset}))
    real, shuffled = outcomes.values[..., 0].swapaxes(0, 1)
    distances = abs(shuffled.mean(axis=0) - (1 - 1 / classes)) / sem(shuffled)
    return {
        "task": task,
        "classes": classes,
        **dict(zip(_COLUMNS, real.mean(axis=0).tolist(), strict=True)),
        "shuffled: most standard errors from 1 − 1/K": distances.max(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=120)
    parser.add_argument("--classes", type=int, nargs="+", default=[3, 5, 20])
    parser.add_argument("--tuning", choices=["none", "cv"], default="none")
    parser.add_argument("--data", type=Path, help="the folder of public cohorts, for their errors")
    options = parser.parse_args()
    threadpool_limits(1)
    warnings.simplefilter("ignore")  # scikit-learn warns of every slow fit
    rows, too_slow = [], False
    for name, spec in _cases(options.tuning).items():
        two = _seconds(spec, options.samples, 2)
        ratios = {k: _seconds(spec, options.samples, k) / two for k in options.classes}
        too_slow |= any(ratio > classes for classes, ratio in ratios.items())
        times = {f"{classes} classes, times that": ratio for classes, ratio in ratios.items()}
        rows.append({"pipeline": name, "two classes, ms": 1000 * two, **times})
    print_table(f"One replicate of {options.samples} samples", rows)
    if options.data:
        errors = [_errors(task, options.data) for task in TASKS_OF_SEVERAL_CLASSES]
        print_table("Balanced error with real labels", errors)
    if too_slow:
        raise SystemExit("K classes cost more than K times two.")


if __name__ == "__main__":
    main()
