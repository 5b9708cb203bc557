"""If one of these fails, results have changed: raise SCIENCE_VERSION and record the new hashes."""

import hashlib

import numpy as np
import pytest

from seqplan_workers.classifiers import CLASSIFIERS
from seqplan_workers.dataset import Dataset, DatasetFacts
from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.engine.counts import draw_counts
from seqplan_workers.engine.version import SCIENCE_VERSION
from seqplan_workers.metrics import METRICS
from seqplan_workers.models import MODELS, build_model
from seqplan_workers.models.base import Inputs
from seqplan_workers.selections import SELECTIONS
from seqplan_workers.spec.expand import expand
from seqplan_workers.transforms import TRANSFORMS

GOLDEN = {
    3: {
        "model gaussian-poisson": "a92a973caaf1",
        "model negative-binomial": "4dbf6e7aea0c",
        "model transcriptome": "8233d128af75",
        "model resample": "aa9151040e10",
        "model pilot": "07a7fa679ce0",
        "transform none": "b06cc4e2153d",
        "transform log-cpm": "7a8a475083a5",
        "transform tmm": "1394464f74ce",
        "transform vst": "726195daeda1",
        "transform rlog": "6e713168539e",
        "selection none": "726195daeda1",
        "selection markers": "e5580a9df41a",
        "selection t-test": "470077843518",
        "selection variance": "9b3460dc639c",
        "classifier lda": "1a7a070b8140",
        "classifier knn": "8f3439da9cff",
        "classifier svm": "3e52ae975bcb",
        "classifier logistic": "b96a3f2fd914",
        "classifier cart": "0b0df23fc137",
        "classifier forest": "6d2cf522fedd",
        "classifier plda": "5d1603ac146c",
        "classifier nblda": "637376558da1",
        "selection expressed": "726195daeda1",
        "selection moderated-t": "fa3f78af8b9b",
        "classifier ridge": "090d1d7c40a7",
        "selection list": "c94523218d8d",
        "classifier elastic-net": "fa02d694a831",
        "classifier centroids": "c478e024ea93",
        "classifier sklearn": "b56cee73eb26",
        "default pipelines": "96a7be92495a",
        "other metrics": "450cf111ac80",
        "three classes": "06b0a2694a22",
        "metrics": "0b0a11ee2493",
        "resample, donors": "baccd5c551c9",
        "resample, shuffles": "70740d8fd286",
        "resample, shuffles in batches": "9dddbbf7609f",
        "resample, matched batches": "54599ab6e7a0",
        "pilot, donors": "f0d6e1a8b26b",
        "pilot, batches": "bc1891b08f54",
        "linear svm": "2aa5edd87628",
        "platt": "797d3f437742",
        "no penalty": "82da5f9f3ffd",
    }
}
DATA = {
    "gaussian-poisson": {"genes": 300, "high_variance_genes": 30, "reads": ["sage", "1M-2M"]},
    "negative-binomial": {"genes": 80, "signal": 0.3},
    "transcriptome": {"genes": 300, "reads": "200K"},
    "resample": {"dataset": "d", "reads": "5K", "group": "none"},
    "pilot": {"dataset": "d", "reads": "5K", "group": "none"},
}
SHEETS = {
    "resample, donors": {"group": "donor"},
    "resample, shuffles": {"labels": "shuffled"},
    "resample, shuffles in batches": {"labels": "shuffled", "batch": "day"},
    "resample, matched batches": {"matching": "batch", "batch": "day"},
    "pilot, donors": {"group": "donor"},
    "pilot, batches": {"batch": "day"},
}
VARIANTS = {
    "linear svm": {"name": "svm", "kernel": "linear"},
    "platt": {"name": "svm", "calibration": "platt"},
    "no penalty": {"name": "logistic", "penalty": 0},
}
PANELS = {
    model: {"selection": "t-test", "features": features}
    for model, features in [("transcriptome", 20), ("resample", 10), ("pilot", 10)]
}
FIRST_METRICS = [
    *("error", "balanced_error", "accuracy", "sensitivity", "specificity", "ppv"),
    *("ks", "auc", "partial_gini", "h_measure", "brier"),
]
OTHER_METRICS = [name for name in METRICS if name not in FIRST_METRICS]


def digest(*arrays):
    # Rounded, since BLAS differs between CPU types in the last digits.
    rounded = [np.nan_to_num(np.round(np.asarray(a, dtype=float), 5), nan=-9) + 0.0 for a in arrays]
    return hashlib.sha256(b"".join(array.tobytes() for array in rounded)).hexdigest()[:12]


def dataset():
    data = {"model": "negative-binomial", "samples": 30, "genes": 80, "signal": 0.5, "reads": "20K"}
    counts = draw_counts(expand({"seed": 1, "data": data}), 0, 0)
    facts = DatasetFacts(
        genes=80,
        samples=counts.sample_names,
        labels=counts.labels.tolist(),
        classes=("a", "b"),
        library_sizes=counts.matrix.sum(axis=1).tolist(),
        columns={
            "donor": [f"d{sample // 2}" for sample in range(30)],
            "day": [f"day {sample // 10}" for sample in range(30)],
        },
    )
    return Dataset(facts, counts.gene_names, counts.matrix)


def results_hash(model, analysis, metrics, settings=()):
    own = dataset()
    data = {"model": model, "samples": 24, **DATA[model], **dict(settings)}
    spec = {"seed": 5, "data": data, "analysis": analysis, "metrics": metrics}
    study = expand(
        spec | {"evaluation": {"holdout": 0.3}} if model == "resample" else spec,
        {"d": own.facts}.get,
    )
    first = build_model(study.scenarios[0].settings)
    prepared = {first.preparation(): first.prepare(own, 5)} if first.preparation() else {}
    inputs = Inputs({"d": own}, prepared)
    outcomes = run_bundle(Bundle.of(study, range(len(study.scenarios)), range(2)), inputs)
    return digest(draw_counts(study, 0, 1, inputs).matrix, outcomes.values, outcomes.recovered)


CASES = (
    {
        f"model {name}": (name, {"classifier": "lda", **PANELS.get(name, {})}, ["error"])
        for name in MODELS
    }
    | {
        "selection list": (
            "resample",
            {"selection": {"name": "list", "genes": ["gene3", "gene9"]}},
            ["brier"],
        )
    }
    | {"default pipelines": ("resample", None, ["balanced_error", "brier"])}
    | {
        f"{field} {name}": ("negative-binomial", {"classifier": "lda", field: name}, ["brier"])
        for field, names in [("transform", TRANSFORMS), ("selection", SELECTIONS)]
        for name in names
        if name != "list"  # which needs a dataset
    }
    | {
        f"classifier {name}": (
            "negative-binomial",
            {"classifier": name, "selection": "t-test", "tuning": ["none", "cv"], "folds": 3},
            ["error", "brier"],
        )
        for name in CLASSIFIERS
    }
    | {name: (name.split(",")[0], None, ["brier"], settings) for name, settings in SHEETS.items()}
    | {
        name: ("negative-binomial", {"classifier": each, "selection": "t-test"}, ["error", "brier"])
        for name, each in VARIANTS.items()
    }
    | {"metrics": ("negative-binomial", {"classifier": "lda"}, FIRST_METRICS)}
    | {"other metrics": ("negative-binomial", {"classifier": "lda"}, OTHER_METRICS)}
    | {
        "three classes": (
            "transcriptome",
            {
                "selection": "moderated-t",
                "features": 10,
                "classifier": sorted(CLASSIFIERS.keys() - {"sklearn"}),
            },
            ["worst_sensitivity", "auc", "brier"],
            {"classes": 3},
        )
    }
)


@pytest.mark.parametrize("case", CASES)
def test_results_are_those_of_this_science_version(case):
    assert results_hash(*CASES[case]) == GOLDEN[SCIENCE_VERSION].get(case)
