"""How long a lab waits for each step around its jobs: over HTTP, by client, command and page.

The jobs are small and not timed; `benchmarks.cohort` times whole ones. No answer comes from the
server's cache. Times are wall times, so they need a quiet machine. The page needs Chromium.
"""

import argparse
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.features.lab import Lab
from benchmarks.features.ways import LABEL, Case, by_client, by_command, by_http, by_page
from benchmarks.tables import print_table
from benchmarks.timing import compile_sources
from seqplan_workers.dataset import Dataset
from support.truths import FAMILIES, placed, simulated
from support.visitor import Visitor, launched

Way = Callable[[Case], Iterator[str]]

_INPUTS: dict[str, Callable[[], Dataset]] = {
    "small": lambda: placed(6 * np.eye(3), 10, seed=3, genes=1500),
    "large": lambda: simulated(FAMILIES["many weak genes"], 3, 400, 30_000, 2e7),
}
_FEW = {"replicates": 4}
_SMALL_PLAN = {"data.samples": [18, 36, 72], "evaluation.test_samples": 60}
_PRICES = {"cost_per_sample": 100, "cost_per_million_reads": 4}


def prepared(lab: Lab, dataset: Dataset, folder: Path) -> Case:
    folder.mkdir()
    counts, sheet, facts = folder / "counts.tsv", folder / "samples.csv", dataset.facts
    pd.DataFrame(dataset.counts.T, dataset.gene_names, facts.samples).to_csv(counts, sep="\t")
    classes = np.take(facts.classes, facts.labels)
    pd.DataFrame({"sample": facts.samples, LABEL: classes}).to_csv(sheet, index=False)
    client = lab.running.client
    uploaded = client.upload(counts, sheet, LABEL)
    studies = {
        "evaluation": (uploaded.spec("evaluate"), _FEW),
        "plan": (uploaded.spec("plan"), _FEW | _SMALL_PLAN),
    }
    jobs = {
        name: client.submit(spec | {"name": name}, changes).wait(progress=False)
        for name, (spec, changes) in studies.items()
    }
    return Case(counts, sheet, jobs, _PRICES)


def renew(case: Case) -> None:
    """Change both jobs, so that nothing is cached, and set prices that the plan has not seen.

    All prices rise alike. The design thus stays, and needs no fresh replicates to confirm it.
    """
    evaluation = case.jobs["evaluation"]
    evaluation.extend(evaluation.status.replicates + 1).wait(progress=False)
    advice = case.jobs["plan"].advice(**_dearer(case.prices))
    assert advice.design, advice.reason
    case.prices = _dearer(_dearer(case.prices))


def _dearer(prices: Mapping[str, int]) -> dict[str, int]:
    return {name: price + _PRICES[name] for name, price in prices.items()}


def seconds_by_step(steps: Iterator[str]) -> dict[str, float]:
    seconds, start = {}, time.perf_counter()
    for step in steps:
        seconds[step], start = time.perf_counter() - start, time.perf_counter()
    return seconds


def timed(case: Case, ways: Mapping[str, Way]) -> dict[str, dict[str, float]]:
    """Return step → way → seconds."""
    found: dict[str, dict[str, float]] = {}
    for name, way in ways.items():
        renew(case)
        for step, seconds in seconds_by_step(way(case)).items():
            found.setdefault(step, {})[name] = seconds
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=_INPUTS, default=_INPUTS)
    options, rows = parser.parse_args(), []
    compile_sources()
    with TemporaryDirectory() as folder, ExitStack() as stack:
        lab = stack.enter_context(closing(Lab(Path(folder))))
        calls = {"HTTP": by_http, "client": by_client, "command": by_command}
        ways: dict[str, Way] = {name: partial(way, lab) for name, way in calls.items()}
        if chromium := shutil.which("chromium"):
            browser, server = stack.enter_context(launched(chromium)), lab.running.server
            ways["page"] = partial(by_page, Visitor(browser, server, server.token))
        for name in options.only:
            dataset = _INPUTS[name]()
            case = prepared(lab, dataset, lab.folder / name)
            if not rows:  # the helpers load their libraries and kernels
                list(by_http(lab, case))
            shape = "{:,} × {:,}".format(*dataset.counts.shape)
            rows += [(step, shape, seconds) for step, seconds in timed(case, ways).items()]
    rows.sort(key=lambda row: -max(row[2].values()))
    table = [
        {"step": step, "input": shape} | {way: seconds.get(way, "") for way in ways}
        for step, shape, seconds in rows
    ]
    print_table("Seconds, the longest wait first", table)


if __name__ == "__main__":
    main()
