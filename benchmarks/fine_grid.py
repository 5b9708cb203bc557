"""Compare the advised design's cost with the cheapest on a grid four times as fine in each axis.

To stay short, the grids have the all-gene pipeline, three depths and at most 240 samples.
"""

import argparse
from collections.abc import Iterator
from itertools import pairwise, product
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.tables import print_table
from seqplan_service.advice.advising import advise
from seqplan_service.advice.choosing import choose
from seqplan_service.advice.default_grid import plan_spec
from seqplan_service.advice.menu import Menu
from seqplan_workers.dataset import Dataset
from seqplan_workers.quantities import parse_reads
from seqplan_workers.spec.advice import AdviceRequest
from support.held import computed
from support.tasks import TASKS
from support.truths import as_dataset

_TASKS = ("uterus: histology", "glioma: codeletion", "head and neck: tonsil")
_PRICES = (30, 150)  # of a sample, against the usual 5 for a million reads
_SIZES_AIMED_AT = (25, 50, 100)


def four_times_as_fine(points: list[float]) -> list[float]:
    return [*(x for ends in pairwise(points) for x in np.geomspace(*ends, 5)[:-1]), points[-1]]


def compare(pilot: Dataset, replicates: int) -> Iterator[dict]:
    spec = plan_spec("d", pilot.facts) | {"replicates": replicates}
    spec["analysis"] |= {"selection": "expressed"}
    sizes = [size for size in spec["data"]["samples"] if size <= 240]
    depths = [parse_reads(depth)[0] for depth in spec["data"]["reads"][:3]]
    finer = {
        "samples": sorted({2 * round(size / 2) for size in four_times_as_fine(sizes)}),
        "reads": [round(depth) for depth in four_times_as_fine(depths)],
    }
    coarse, fine = (
        computed(spec | {"data": spec["data"] | axes}, {"d": pilot})
        for axes in ({"samples": sizes, "reads": depths}, finer)
    )
    menu = Menu(coarse, AdviceRequest())
    curve = menu.grid(menu.leading_cases).groupby("samples")["assured"].mean()
    for size, price in product(_SIZES_AIMED_AT, _PRICES):
        target = round(float(np.interp(size, curve.index, curve)), 3)
        request = AdviceRequest(target_error=target, cost_per_sample=price)
        design = advise(coarse, request, coarse.simulate).design
        costs = {"advised": design.cost if design else np.nan}
        for name, results in {"coarse grid": coarse, "fine grid": fine}.items():
            menu = Menu(results, request)
            costs[name] = (choose(menu, menu.grid(menu.leading_cases)) or {}).get("cost", np.nan)
        ratios = {f"{name} / fine": costs[name] / costs["fine grid"] for name in list(costs)[:2]}
        yield {"target": target, "price": price, **costs, **ratios}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fine_grid", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public cohorts")
    parser.add_argument("--replicates", type=int, default=400)
    options, random, rows = parser.parse_args(), np.random.default_rng(0), []
    for task in (task for task in TASKS if str(task) in _TASKS):
        cohort = task.dataset(options.data)
        labels = np.array(cohort.facts.labels)
        drawn = np.ravel([random.permutation(np.flatnonzero(labels == own))[:12] for own in (0, 1)])
        with threadpool_limits(1):
            found = compare(as_dataset(cohort.counts[drawn], labels[drawn]), options.replicates)
            rows += [{"task": task, **row} for row in found]
    print_table("Costs", rows)
    for name in ("advised / fine", "coarse grid / fine"):
        least, median, most = np.nanquantile([row[name] for row in rows], [0, 0.5, 1])
        print(f"{name}: median {median:.2f}, from {least:.2f} to {most:.2f}")


if __name__ == "__main__":
    main()
