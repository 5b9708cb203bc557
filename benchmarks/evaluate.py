"""The default `evaluate` beside the same splits and pipelines in scikit-learn, on one thread.

The peer is written as a careful user would write it. It thins and takes logarithms once for each
depth, and chooses genes again in each of five calibration folds, as seqplan does. It is handed the
splits, and computes three metrics where seqplan computes all. The errors show that both do the
same job; each has its own folds, trees, thinned counts and way to calibrate.
"""

import argparse
import time
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import sklearn
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import balanced_accuracy_score, brier_score_loss, roc_auc_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight
from threadpoolctl import threadpool_limits

from benchmarks.features.peers import by_evidence, moderated_t
from benchmarks.features.sizes import USUAL, cohort
from benchmarks.tables import print_table
from benchmarks.timing import allocate_as_a_worker
from seqplan_service.datasets.evaluate import evaluate_spec
from seqplan_workers.arrays import Array, Floats, Indices, Labels
from seqplan_workers.classifiers.ridge import USUAL_PENALTY
from seqplan_workers.dataset import Dataset
from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.models import build_model
from seqplan_workers.models.base import Inputs, Replicate
from seqplan_workers.selections.expressed import expressed
from seqplan_workers.study import Study
from support.held import study_of
from support.truths import as_dataset

TARGET = 10
Side = tuple[Indices, Labels]  # rows of the dataset, and their labels
Split = tuple[float | None, Side, Side]  # the depth, the training samples and the test samples


class _ByEvidence(TransformerMixin, BaseEstimator):
    def fit(self, values: Floats, labels: Labels) -> Self:
        self.middle_, self.scales_ = by_evidence(values, labels)
        return self

    def transform(self, values: Floats) -> Floats:
        scaled = values - self.middle_
        scaled *= self.scales_
        return scaled


def _pipeline(settings: dict[str, Any], reads: Floats) -> Pipeline:
    steps = []
    if settings["selection"]["name"] == "moderated-t":
        steps.append(SelectKBest(partial(moderated_t, reads=reads), k=settings["features"]))
    classifier = settings["classifier"]
    if classifier["name"] == "ridge":
        steps += [_ByEvidence(), RidgeClassifier(USUAL_PENALTY, class_weight="balanced")]
    elif classifier["name"] == "svm":
        steps += [StandardScaler(), SVC(gamma="auto", class_weight="balanced")]
    else:
        steps.append(RandomForestClassifier(classifier["trees"], class_weight="balanced"))
    return make_pipeline(*steps)


def _splits(study: Study, inputs: Inputs, replicate: int) -> Iterator[Split]:
    models = [build_model(scenario.settings) for scenario in study.scenarios]
    chance = Replicate.of(study.seed, replicate)
    for place, draw in models[0].draw(models, study.evaluation, chance, inputs):
        training, test = ((side.held.members, side.labels) for side in (draw.training, draw.test))
        yield study.scenarios[place].settings.get("reads"), training, test


def _scores(
    settings: dict[str, Any], values: Floats, reads: Floats, training: Side, test: Side
) -> tuple[float, float, float]:
    (rows, labels), (new_rows, truth) = training, test
    if settings["selection"]["name"] == "expressed":
        known, new = (values[np.ix_(each, expressed(reads))] for each in (rows, new_rows))
    else:
        known, new = values[rows], values[new_rows]
    folds = min(5, np.bincount(labels).min())
    model = CalibratedClassifierCV(_pipeline(settings, reads), cv=folds, ensemble=False)
    # A pipeline takes no weights by this name, so they reach the calibration alone.
    model.fit(known, labels, sample_weight=compute_sample_weight("balanced", labels))
    chances = model.predict_proba(new)[:, 1]
    error = 1 - balanced_accuracy_score(truth, chances > 0.5)
    return error, roc_auc_score(truth, chances), brier_score_loss(truth, chances)


def in_scikit_learn(
    counts: Array, splits: Sequence[Split], pipelines: Sequence[dict[str, Any]]
) -> tuple[Floats, Floats, float]:
    """Return each pipeline's mean balanced error and seconds, and the seconds that they share."""
    errors, seconds = np.zeros((2, len(pipelines)))
    random, start = np.random.default_rng(0), time.process_time()
    for depth in dict.fromkeys(depth for depth, *_ in splits):
        thinned = counts
        if depth is not None:
            thinned = random.binomial(counts, np.minimum(depth / counts.sum(axis=1), 1)[:, None])
        values = np.log2((thinned + 0.5) * (1e6 / (thinned.sum(axis=1, keepdims=True) + 1)))
        for _, training, test in (split for split in splits if split[0] == depth):
            reads = thinned[training[0]].mean(axis=0)
            for place, settings in enumerate(pipelines):
                seconds[place] -= time.process_time()
                errors[place] += _scores(settings, values, reads, training, test)[0] / len(splits)
                seconds[place] += time.process_time()
    return errors, seconds, time.process_time() - start - seconds.sum()


def in_seqplan(
    study: Study, inputs: Inputs, replicates: range, pipelines: Sequence[int]
) -> tuple[float, float]:
    """Return the mean balanced error, and the seconds of a replicate."""
    bundle = Bundle.of(study, range(len(study.scenarios)), replicates, pipelines)
    start = time.process_time()
    errors = run_bundle(bundle, inputs).values[..., study.metrics.index("balanced_error")]
    return float(errors.mean()), (time.process_time() - start) / len(replicates)


def compared(dataset: Dataset, replicates: range) -> list[dict[str, object]]:
    """All pipelines, and then each classifier's as if they ran alone."""
    study = study_of(evaluate_spec("d", dataset.facts), {"d": dataset})
    inputs, pipelines = Inputs({"d": dataset}), [each.settings for each in study.pipelines]
    counts = dataset.counts.compress(dataset.counts.any(axis=0), axis=1)
    splits = [list(_splits(study, inputs, replicate)) for replicate in replicates]
    in_seqplan(study, inputs, range(1), range(len(pipelines)))  # both load their code first
    in_scikit_learn(counts, splits[0][:1], pipelines)
    runs = [in_scikit_learn(counts, each, pipelines) for each in splits]
    errors, seconds, shared = (np.mean(part, axis=0) for part in zip(*runs, strict=True))
    groups = {"all": list(range(len(pipelines)))}
    for place, settings in enumerate(pipelines):
        groups.setdefault(settings["classifier"]["name"], []).append(place)
    rows: list[dict[str, object]] = []
    for name, places in groups.items():
        error, ours = in_seqplan(study, inputs, replicates, places)
        theirs = shared + seconds[places].sum()
        times = {"seconds": ours, "scikit-learn's": theirs, "times faster": theirs / ours}
        rows.append({"pipelines": name, **times, "error": error, "its": errors[places].mean()})
    return rows


def _children(folder: Path) -> Dataset:
    counts = pd.read_csv(folder / "counts.tsv.gz", sep="\t", index_col=0)
    classes = pd.read_csv(folder / "samples.csv", index_col=0)["diagnosis"]
    classes = classes[classes.isin(["KD", "MISC"])]
    return as_dataset(counts[classes.index].to_numpy().T.copy(), (classes == "MISC").to_numpy())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of public cohorts; else simulate one")
    parser.add_argument("--replicates", type=int, default=2)
    options = parser.parse_args()
    allocate_as_a_worker()
    if options.data:
        dataset = _children(options.data / "cfrna_children")
    else:
        dataset = as_dataset(cohort(USUAL).values().astype(np.int64), cohort(USUAL).labels)
    quick = sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
    with threadpool_limits(1), quick, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*does not appear to accept sample_weight")
        rows = compared(dataset, range(options.replicates))
    shape = "{:,} samples × {:,} genes".format(*dataset.counts.shape)
    print_table(f"A replicate on {shape}; the target for all is {TARGET} times as fast", rows)


if __name__ == "__main__":
    main()
