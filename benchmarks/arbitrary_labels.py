"""What evaluations claim where there is nothing to find, and whether they find what there is."""

import argparse
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.tables import print_table
from seqplan_service.findings.reading import findings_of
from seqplan_workers.metrics import metric_of
from support.held import computed
from support.labellings import DESIGNS, Claims, arbitrary, claims_on, most_expressed
from support.tasks import TASKS

MOST_FALSE_CLAIMS = 0.08


def task_dataset(folder: Path, name: str):
    return next(task for task in TASKS if str(task) == name).dataset(folder)


def donors_for(folder: Path, design: str, genes: int):
    """Lung tumours of one type, or the cervix's pairs of normal tissue and tumour."""
    name = "lung: type" if design == "single samples" else "cervix: tumour"
    dataset = task_dataset(folder, name)
    counts, labels = most_expressed(dataset.counts, genes), np.array(dataset.facts.labels, bool)
    if design == "single samples":
        return counts[~labels, None]
    return np.stack([counts[~labels], counts[labels]], axis=1)


def without_signal(options, design: str, replicates: int) -> dict:
    donors, random = donors_for(options.data, design, options.genes), np.random.default_rng(1)
    spec = {"replicates": replicates, "metrics": options.metric}
    chance = metric_of(options.metric, options.classes).chance
    claims = [
        claims_on(
            arbitrary(donors, design, options.samples, random, options.classes), seed=seed, **spec
        )
        for seed in range(options.labellings)
    ]
    mean = Claims(*np.mean(claims, axis=0))
    se = np.std([each.headline for each in claims], ddof=1) / np.sqrt(len(claims))
    passes = max(mean.signal, mean.differences, mean.lead) <= MOST_FALSE_CLAIMS
    return {
        "design": design,
        "splits": replicates,
        "p ≤ 0.05": mean.signal,
        "intervals without 0": mean.differences,
        "clear leads": mean.lead,
        "uncorrected": mean.uncorrected,
        "headline": mean.headline,
        "its se": se,
        "its interval holds chance": mean.covers,
        "passes": passes and abs(mean.headline - chance) <= 3 * se,
    }


def equal_pipelines(seeds: int) -> dict:
    data = {"model": "negative-binomial", "genes": 200, "samples": 40, "signal": 0}
    spec = {"replicates": 2, "data": data, "metrics": "error"}
    row: dict = {}
    for classifiers in (["lda", "knn"], ["lda", "knn", "svm", "logistic", "cart", "plda"]):
        spec["analysis"] = {"selection": "t-test", "classifier": classifiers}
        leads = [findings_of(computed(spec | {"seed": seed})).lead for seed in range(seeds)]
        row[f"{len(classifiers)} pipelines"] = np.mean([lead.verdict == "clear" for lead in leads])
    return row


def real_differences(folder: Path) -> list[dict]:
    spec = {"seed": 1, "data": {"model": "resample", "dataset": "d"}}
    findings = findings_of(computed(spec, {"d": task_dataset(folder, "plasma: KD or MISC")}))
    columns = {"title", "mean", "difference", "difference_low", "difference_high"}
    return [score.model_dump(include=columns) for score in findings.leaderboard]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public cohorts")
    parser.add_argument("--labellings", type=int, default=200)
    parser.add_argument("--samples", type=int, default=24)
    parser.add_argument("--classes", type=int, default=2)
    parser.add_argument("--genes", type=int, default=500, help="the most expressed are kept")
    parser.add_argument("--replicates", type=int, nargs="+", default=[100])
    parser.add_argument("--metric", choices=["balanced_error", "auc"], default="balanced_error")
    options = parser.parse_args()
    with threadpool_limits(1):
        rows = [without_signal(options, d, r) for r in options.replicates for d in DESIGNS]
        print_table(f"{options.labellings} arbitrary labellings, default pipelines", rows)
        leads = equal_pipelines(5 * options.labellings)
        print_table("Clear leads in simulations with two replicates and no signal", [leads])
        print_table("Kawasaki disease against MIS-C", real_differences(options.data))


if __name__ == "__main__":
    main()
