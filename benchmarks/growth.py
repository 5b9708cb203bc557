"""What ten times the genes cost `plan`, and ten times the samples `log-cpm`.

Times are CPU time in this process, on one thread and with the workers' malloc settings.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.features.sizes import LONG, USUAL, cohort
from benchmarks.tables import print_table
from benchmarks.timing import allocate_as_a_worker, cpu_seconds
from seqplan_service.advice.default_grid import plan_spec
from seqplan_workers.models import build_model
from seqplan_workers.models.base import Inputs
from seqplan_workers.transforms import TRANSFORMS
from support.held import study_of
from support.studies import run_study
from support.truths import FAMILIES, simulated

Row = dict[str, object]

_PILOT = 24
_READS_A_GENE = 500  # so that as large a share of the genes is expressed in both pilots
_TIMED_REPLICATES = 3
_PLANNED_REPLICATES = 40  # the same for both, where the default gives a small table more


def _least_seconds(call: Callable[[], object]) -> float:
    call()
    return min(cpu_seconds(call, warm_up=False) for _ in range(2))


def plan_seconds(genes: int) -> dict[str, float]:
    pilot = simulated(FAMILIES["many weak genes"], 1, _PILOT, genes, _READS_A_GENE * genes)
    study = study_of(plan_spec("pilot", pilot.facts), {"pilot": pilot})
    model = build_model(study.scenarios[0].settings)
    prepare = partial(model.prepare, pilot, study.seed)
    inputs = Inputs({"pilot": pilot}, {model.preparation(): prepare()})
    preparing = _least_seconds(prepare)
    replicate = _least_seconds(lambda: run_study(study, _TIMED_REPLICATES, inputs))
    replicate /= _TIMED_REPLICATES
    return {
        "fitting the pilot": preparing,
        "a replicate": replicate,
        f"the fit and {_PLANNED_REPLICATES} replicates": preparing
        + _PLANNED_REPLICATES * replicate,
    }


def _row(cost: str, inputs: str, smaller: float, larger: float) -> Row:
    times = {"smaller, ms": 1e3 * smaller, "larger, ms": 1e3 * larger}
    return {"cost": cost, "inputs": inputs, **times, "× the time": larger / smaller}


def plan_rows(genes: int) -> Iterator[Row]:
    smaller, larger = plan_seconds(genes), plan_seconds(10 * genes)
    inputs = f"{_PILOT} × {genes:,} and {10 * genes:,}"
    for part in smaller:
        yield _row(f"plan: {part}", inputs, smaller[part], larger[part])


def log_cpm_rows() -> Iterator[Row]:
    """A plain copy shows what outgrowing the CPU's caches costs by itself."""
    inputs = f"{USUAL.samples:,} and {LONG.shape}"
    for name, call in {"log-cpm": TRANSFORMS["log-cpm"]().fit, "a copy": np.copy}.items():
        seconds = (_least_seconds(partial(call, cohort(size).values())) for size in (USUAL, LONG))
        yield _row(name, inputs, *seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, default=2000, help="in the smaller pilot")
    options = parser.parse_args()
    allocate_as_a_worker()
    with threadpool_limits(1):
        print_table("Ten times the input", [*plan_rows(options.genes), *log_cpm_rows()])


if __name__ == "__main__":
    main()
