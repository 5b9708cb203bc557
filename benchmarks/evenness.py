"""How many independent replicates one of a pilot's is worth, since they cover its worlds evenly.

A long job is cut into runs of consecutive replicates. The variance between those runs is set
beside that between runs of replicates picked at random, for the mean and the assured error.
"""

import argparse
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.tables import print_table
from seqplan_service.advice.default_grid import plan_spec
from seqplan_service.tables.statistics import evenly_spread_se
from seqplan_workers.dataset import Dataset
from seqplan_workers.metrics.sampling_noise import possible_values
from seqplan_workers.models.base import Replicate
from support.forecasts import draw_rows
from support.held import computed
from support.tasks import TASKS, TASKS_OF_SEVERAL_CLASSES
from support.truths import subset

_PILOTS = {
    "uterus: histology": (12, 24, 96),
    "glioma: codeletion": (24, 48),
    "head and neck: tonsil": (24, 48),
    "kidney: grade": (24, 96),
    "glioma: subtype": (36,),
}
_RUN, _RUNS = 40, 20
_ASSURANCE = 0.8


def worth(pilot: Dataset, random: np.random.Generator) -> dict[str, float]:
    """The median over the default sizes and pipelines, at the pilot's depth, and the least."""
    spec = plan_spec("d", pilot.facts) | {"replicates": _RUN * _RUNS, "metrics": ["balanced_error"]}
    del spec["data"]["reads"]
    results = computed(spec, {"d": pilot})
    values, shape = results.values("balanced_error"), results.study.scenarios[0].shape

    def assured(errors: np.ndarray) -> float:
        possible = possible_values(errors, "balanced_error", shape.test, shape.model_error)
        return np.quantile(possible, _ASSURANCE)

    runs, found = np.arange(len(values)).reshape(_RUNS, _RUN), {}
    at_random = random.integers(len(values), size=(10 * _RUNS, _RUN))
    for name, figure in {"mean": np.mean, "assured": assured}.items():
        even, independent = (
            np.apply_along_axis(figure, 1, values[rows]).var(axis=0, ddof=1)
            for rows in (runs, at_random)
        )
        found |= {name: np.median(independent / even), f"{name}, least": np.min(independent / even)}
    stated = [evenly_spread_se(values[r], Replicate.quantiles(results.study.seed, r)) for r in runs]
    real = values[runs].mean(axis=1).std(axis=0, ddof=1)
    return found | {"stated SE / real": np.median(np.mean(stated, axis=0) / real)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.evenness", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public cohorts")
    folder, random, rows = parser.parse_args().data, np.random.default_rng(0), []
    for task in (task for task in (*TASKS, *TASKS_OF_SEVERAL_CLASSES) if str(task) in _PILOTS):
        cohort = task.dataset(folder)
        for size in _PILOTS[str(task)]:
            with threadpool_limits(1):
                found = worth(subset(cohort, draw_rows(cohort, size, random)), random)
            rows.append({"task": task, "pilot": size, **found})
    print_table("Independent replicates that one is worth", rows)


if __name__ == "__main__":
    main()
