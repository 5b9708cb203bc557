"""Fitting a model and predicting with it: the time, flags and thresholds on real cohorts."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

import numpy as np
import pandas as pd

from benchmarks.server import warm_server
from benchmarks.tables import print_table
from benchmarks.timing import cpu_seconds
from seqplan import Client
from seqplan_service.classifying.types import PredictionOrder
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.downloads.model_writers import predictions
from seqplan_workers.trained.applying import SHIFT_LIMIT
from support.tasks import TASKS
from support.trained import applied, model_of, whole_fit

TISSUES = ("glioma", "kidney", "uterus", "bladder", "head_neck")
_DRAWS = 10
_TARGET = 0.9


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def command(*words: object) -> None:
    subprocess.run(
        [sys.executable, "-m", "seqplan", *map(str, words)], check=True, capture_output=True
    )


def by_hand(model_file: Path, table: Path) -> None:
    """The least that a user's own script does: it checks nothing, and flags nothing."""
    model, counts = json.loads(model_file.read_text()), pd.read_csv(table, sep="\t", index_col=0)
    library = counts.loc[model["normalisation"]["genes"]].sum()
    np.log2((counts.loc[model["genes"]] + 0.5) / (library + 1) * 1e6).T @ model["weights"]


def _no_job(job_id: str) -> NoReturn:
    raise LookupError(job_id)


def times(data: Path, client: Client, out: Path) -> None:
    london, africa = data / "tb_london", data / "tb_south_africa"
    files = [london / "counts.tsv.gz", "--sheet", london / "samples.csv", "--label", "status"]
    files += ["--classes", "LTBI", "PTB", "--workers", 2]
    rows = [
        {"command": name, "seconds": seconds(partial(command, name, *files, "--out", out / name))}
        for name in ("evaluate", "fit")
    ]
    print_table("Tuberculosis in London", rows)
    model = out / "fit/model.json"
    print(
        *client.predict(model, africa / "counts.tsv.gz", africa / "samples.csv").answer(), sep="\n"
    )
    counts, rows = pd.read_csv(africa / "counts.tsv.gz", sep="\t", index_col=0), []
    for samples in (1, 47, 1000):
        table = counts.iloc[:, np.arange(samples) % counts.shape[1]]
        table.set_axis([f"s{n}" for n in range(samples)], axis=1).to_csv(out / "new.tsv", sep="\t")
        ways = {
            "client": partial(client.predict, model, out / "new.tsv"),
            "local command": partial(
                command, "predict", model, out / "new.tsv", "--out", out / "p"
            ),
        }
        order = PredictionOrder(model, [("new.tsv", out / "new.tsv")], None, ReadOptions())
        here = {
            "CPU": cpu_seconds(partial(predictions, out / "answer", order, "json", _no_job)),
            "CPU of pandas and NumPy": cpu_seconds(partial(by_hand, model, out / "new.tsv")),
        }
        rows.append(
            {"samples": samples} | here | {name: seconds(way) for name, way in ways.items()}
        )
    print_table("Seconds to predict, with 30,187 genes", rows)


def drawn(labels: np.ndarray, each: int, random: np.random.Generator) -> np.ndarray:
    """Whether each sample trains: that many of each class, or two thirds of the smaller."""
    each = min(each, 2 * np.bincount(labels).min() // 3)
    rows = [random.permutation(np.flatnonzero(labels == label))[:each] for label in (0, 1)]
    return np.isin(np.arange(len(labels)), rows)


def flags(data: Path) -> None:
    random, rows = np.random.default_rng(1), []
    for task in {task.cohort: task for task in reversed(TASKS)}.values():
        dataset = task.dataset(data)
        labels, genes, shares = np.array(dataset.facts.labels), dataset.gene_names, []
        for _ in range(_DRAWS):
            trains = drawn(labels, 20, random)
            model = model_of(whole_fit(dataset.counts[trains], labels[trains], genes))
            new = dataset.counts[~trains]
            usual, thin = (applied(model, c, genes) for c in (new, random.binomial(new, 0.001)))
            flagged = [np.mean(each.is_shallow | each.is_unlike) for each in (usual, thin)]
            shares.append([*flagged, (usual.shift or 0) > SHIFT_LIMIT])
        titles = ("held out", "thinned 1,000-fold", "held out, as a cohort")
        rows.append(
            {"cohort": task.cohort} | dict(zip(titles, np.mean(shares, axis=0), strict=True))
        )
    print_table("The share that is flagged, after training on up to 20 of each class", rows)


def tissues(data: Path) -> None:
    read = partial(pd.read_csv, sep="\t", index_col=0)
    tables = {name: read(data / f"tcga_{name}_mirna/counts.tsv.gz") for name in TISSUES}
    rows = []
    for name, own in tables.items():
        training = own.sample(40, axis=1, random_state=1).to_numpy().T
        model, row = model_of(whole_fit(training, np.arange(40) % 2, own.index)), {}
        for other in (other for other in TISSUES if other != name):
            counts = tables[other].reindex(own.index, fill_value=0).to_numpy().T
            found = applied(model, counts, own.index)
            row[other] = f"{found.is_unlike.mean():.0%}, shift {found.shift:.2f}"
        rows.append({"trained on": name} | dict.fromkeys(TISSUES, "") | row)
    print_table("Other tumours' miRNA: the samples that are flagged, and the cohort's shift", rows)


def thresholds(data: Path, client: Client) -> None:
    """With the first block of default pipelines, which are those that have weights."""
    random, rows = np.random.default_rng(1), []
    for task in (task for task in TASKS if task.cohort in ("glioma", "uterus", "bladder")):
        dataset, reached = task.dataset(data), []
        labels = np.array(dataset.facts.labels)
        counts = pd.DataFrame(dataset.counts.T, dataset.gene_names, dataset.facts.samples)
        sheet = pd.DataFrame(
            {"sample": counts.columns, "kind": np.where(labels, "case", "control")}
        )
        for _ in range(_DRAWS // 2):
            trains = drawn(labels, 30, random)
            spec = client.upload(counts.loc[:, trains], sheet[trains], "kind").spec("fit")
            job = client.submit(spec | {"analysis": spec["analysis"][0], "replicates": 30}).wait(
                progress=False
            )
            found = client.predict(job.model(sensitivity=_TARGET), counts.loc[:, ~trains])
            reached.append(np.mean(found.table()["class"][labels[~trains] == 1] == "case"))
        rows.append({"task": str(task), "mean": np.mean(reached), "SD": np.std(reached, ddof=1)})
    print_table(f"New samples' sensitivity, for {_TARGET} asked of 30 samples of each class", rows)


def main() -> None:
    parts = ("times", "flags", "thresholds")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public cohorts")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    if "flags" in options.only:
        flags(options.data)
        tissues(options.data)
    if "times" in options.only:
        with warm_server(1) as client, TemporaryDirectory() as out:
            times(options.data, client, Path(out))
    if "thresholds" in options.only:
        with Client.local(workers=1) as client:
            thresholds(options.data, client)


if __name__ == "__main__":
    main()
