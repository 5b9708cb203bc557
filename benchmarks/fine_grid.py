"""Compare the advised design's cost with the cheapest on a grid four times as fine in each axis.

To stay short, the grids have the all-gene pipeline, three depths and at most 240 samples. Where a
curve is flat, one seed's luck moves the cost by a quarter, so the advice is asked under several.
"""

import argparse
from collections.abc import Iterator
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.interpolate import griddata
from threadpoolctl import threadpool_limits

from benchmarks.tables import print_table
from seqplan_service.advice.advising import advise
from seqplan_service.advice.choosing import choose
from seqplan_service.advice.default_grid import plan_spec
from seqplan_service.advice.menu import Menu
from seqplan_service.advice.types import Design
from seqplan_workers.dataset import Dataset
from seqplan_workers.quantities import parse_reads
from seqplan_workers.spec.advice import AdviceRequest
from support.held import Held, computed, study_of
from support.studies import run_study
from support.tasks import TASKS
from support.truths import as_dataset

_TASKS = ("uterus: histology", "glioma: codeletion", "head and neck: tonsil")
_PRICES = (30, 150)  # of a sample, against the usual 5 for a million reads
_SIZES_AIMED_AT = (25, 50, 100)


def four_times_as_fine(points: list[float]) -> list[float]:
    return [*(x for ends in pairwise(points) for x in np.geomspace(*ends, 5)[:-1]), points[-1]]


def plans(pilot: Dataset, seeds: int, fine_replicates: int) -> Iterator[Held]:
    """The fine grid, and then the usual one under other seeds, all from one fit of the pilot."""
    spec = plan_spec("d", pilot.facts)
    spec["analysis"] |= {"selection": "expressed"}
    sizes = [size for size in spec["data"]["samples"] if size <= 240]
    depths = [parse_reads(depth)[0] for depth in spec["data"]["reads"][:3]]
    spec["data"] |= {"samples": sizes, "reads": depths}
    finer = {
        "samples": sorted({2 * round(size / 2) for size in four_times_as_fine(sizes)}),
        "reads": [round(depth) for depth in four_times_as_fine(depths)],
    }
    fine = {"seed": 0, "replicates": fine_replicates, "data": spec["data"] | finer}
    yield (first := computed(spec | fine, {"d": pilot}))
    for seed in range(1, seeds + 1):
        study = study_of(spec | {"seed": seed}, {"d": pilot})
        yield Held(study, run_study(study, study.replicates, first.inputs), first.inputs)


def cheapest_on_grid(results: Held, request: AdviceRequest) -> tuple[float, pd.DataFrame]:
    menu = Menu(results, request)
    grid = menu.grid(menu.leading_cases)
    return (choose(menu, grid) or {}).get("cost", np.nan), grid


def chance_of(design: Design, grid: pd.DataFrame) -> float:
    points, at = np.log(grid[["samples", "reads"]]), np.log([[design.samples, design.reads]])
    return griddata(points, grid["probability"], at)[0]


def compare(fine: Held, *usual: Held) -> Iterator[dict]:
    curve = cheapest_on_grid(fine, AdviceRequest())[1].groupby("samples")["assured"].mean()
    for size, price in product(_SIZES_AIMED_AT, _PRICES):
        target = round(float(np.interp(size, curve.index, curve)), 3)
        request = AdviceRequest(target_error=target, cost_per_sample=price)
        least, grid = cheapest_on_grid(fine, request)
        for results in usual:
            design = advise(results, request, results.simulate).design
            yield {
                "target": target,
                "price": price,
                "advised / fine": design.cost / least if design else np.nan,
                "usual grid / fine": cheapest_on_grid(results, request)[0] / least,
                "chance on the fine grid": chance_of(design, grid) if design else np.nan,
            }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fine_grid", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public cohorts")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--replicates", type=int, default=1500, help="of the fine grid")
    options, random, rows = parser.parse_args(), np.random.default_rng(0), []
    for task in (task for task in TASKS if str(task) in _TASKS):
        cohort = task.dataset(options.data)
        labels = np.array(cohort.facts.labels)
        drawn = np.ravel([random.permutation(np.flatnonzero(labels == own))[:12] for own in (0, 1)])
        pilot = as_dataset(cohort.counts[drawn], labels[drawn])
        with threadpool_limits(1):
            found = compare(*plans(pilot, options.seeds, options.replicates))
            rows += [{"task": str(task), **row} for row in found]
    table = pd.DataFrame(rows).set_index(["task", "target", "price"])
    medians = table.groupby(table.index.names).median()
    print_table("Medians over the seeds", medians.reset_index().to_dict("records"))
    spread = table.describe(percentiles=[0.1, 0.5, 0.9]).reset_index(names="figure")
    print_table("Over all requests and seeds", spread.to_dict("records"))


if __name__ == "__main__":
    main()
