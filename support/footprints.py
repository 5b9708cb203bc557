"""Measuring what a job really takes of a worker's memory and of the disk. It needs Linux."""

import random
import time
from pathlib import Path

import anndata
import numpy as np
import pandas as pd

from seqplan_workers.classifiers import CLASSIFIERS
from seqplan_workers.models import MODELS
from seqplan_workers.transforms import TRANSFORMS
from support.servers import eventually, processes_of, wait_for

MOST_EXCESS = 1.25


def case(model, samples, genes, test=100, metrics=("error", "auc"), **analysis):
    """Write a spec of one replicate. A dataset is named by its size, until it is uploaded."""
    data = {"model": model, "samples": samples, "genes": genes}
    evaluation = {"evaluation": {"test_samples": test}}
    if "dataset" in MODELS[model].model_fields:
        data = {"model": model, "dataset": (samples, genes)}
        data |= {"samples": samples} if model == "pilot" else {}
        evaluation = evaluation if model == "pilot" else {}
    header = {"seed": 1, "replicates": 1, "metrics": list(metrics)}
    return header | evaluation | {"data": data} | ({"analysis": analysis} if analysis else {})


def with_data(spec, **fields):
    return spec | {"data": spec["data"] | fields}


_SVMS = [
    {"name": "svm", "cost": c, "gamma": g} for c in (0.1, 0.3, 1, 3) for g in (0.01, 0.1, 1, 9)
]
_FORESTS = [{"name": "forest", "trees": 10_000, "mtry": mtry} for mtry in (1, 2)]
_ESTIMATORS = [
    {"name": "sklearn", "estimator": name, "settings": settings}
    for name, settings in {
        "ExtraTreesClassifier": {"n_estimators": 1500},
        "MLPClassifier": {"hidden_layer_sizes": [1500, 1500], "max_iter": 1},
        "GaussianProcessClassifier": {},
    }.items()
]
HARD_CASES = {
    "16 SVMs on 3,000 samples": case("negative-binomial", 3000, 100, classifier=_SVMS),
    "2 forests of 10,000 trees on noise": with_data(
        case("negative-binomial", 2000, 50, classifier=_FORESTS), signal=0.001
    ),
    "a pilot of 1,000 × 20,000": case("pilot", 1000, 20_000, classifier="lda"),
    "the default evaluation of 300 × 60,000": case("resample", 300, 60_000),
    "the default simulation of 1,000 × 20,000": with_data(
        case("transcriptome", 1000, 20_000), reads=["1M", "3M"]
    ),
    "100,000 test samples": case("negative-binomial", 2000, 50, 100_000, classifier=["svm", "knn"]),
    "scikit-learn's forest, network and Gaussian process": case(
        "negative-binomial", 1500, 50, classifier=_ESTIMATORS
    ),
    "every classifier on 20 classes": with_data(
        case("negative-binomial", 1000, 300, 20_000, classifier=list(CLASSIFIERS)), classes=20
    )
    | {"metrics": ["auc"]},
    "every transform": case(
        "gaussian-poisson", 500, 20_000, transform=list(TRANSFORMS), classifier="lda"
    ),
}


def random_cases(seed, count, values=8_000_000):
    """Take the models and the classifiers in turn, with shapes from tall to wide."""
    chance, cases = random.Random(seed), {}
    classifiers = [name for name, kind in CLASSIFIERS.items() if not _needs_settings(kind)]
    for number in range(count):
        model = list(MODELS)[number % len(MODELS)]
        samples = chance.choice([100, 400] if model == "pilot" else [100, 400, 2000])
        genes = min(values // samples, 20_000 if model == "pilot" else 200_000)
        analysis = {
            "classifier": classifiers[(number + number // len(MODELS)) % len(classifiers)],
            "transform": chance.choice(list(TRANSFORMS)),
            "selection": chance.choice(["none", "t-test", "variance"]),
            "tuning": chance.choice(["none", "cv"]),
        }
        if analysis["classifier"] in ("plda", "nblda"):
            analysis["transform"] = "none"
        name = f"{number}: {model} {samples} × {genes}, {' '.join(analysis.values())}"
        analysis |= {"folds": 3} if analysis["tuning"] == "cv" else {}
        analysis |= {"features": [10, genes // 4]} if analysis["selection"] != "none" else {}
        cases[name] = case(model, samples, genes, **analysis) | {"keep_counts": number % 2}
    return cases


def _needs_settings(kind):
    return any(field.is_required() for field in kind.model_fields.values())


class Scales:
    """A server with one worker, which lives on from job to job as it would in a lab."""

    def __init__(self, server, folder):
        self._server, self._folder, self._datasets = server, folder, {}

    def weigh(self, spec):
        """Return the figures, or None if the spec is refused."""
        with self._server.client() as api:
            if size := spec["data"].get("dataset"):
                spec = with_data(spec, dataset=self._dataset(api, *size))
            estimate = api.post("/v1/estimates", json=spec, params={"measure": False})
            if estimate.status_code == 422:
                print(f"Refused: {estimate.json()['detail']}")
                return None
            promised = estimate.raise_for_status().json()["memory_bytes"]
            (worker,) = eventually(lambda: processes_of("worker", self._server.process.pid))
            Path(f"/proc/{worker.pid}/clear_refs").write_text("5")  # forget the peak so far
            start = time.monotonic()
            queued = api.post("/v1/jobs", json=spec).raise_for_status().json()
            job = wait_for(api, queued["id"])
            assert job["state"] == "succeeded", job
            status = Path(f"/proc/{worker.pid}/status").read_text()
            peak = 1024 * int(status.split("VmHWM:")[1].split()[0])
            api.delete(f"/v1/jobs/{job['id']}").raise_for_status()
        return {
            "estimate, MB": promised / 1e6,
            "peak, MB": peak / 1e6,
            "memory ratio": peak / promised,
            "disk ratio": job["disk_bytes"] / queued["disk_bytes"],
            "seconds": time.monotonic() - start,
        }

    def _dataset(self, api, samples, genes):
        if (samples, genes) not in self._datasets:
            file = self._folder / "counts.h5ad"
            write_cohort(file, samples, genes)
            with file.open("rb") as counts:
                answer = api.post(
                    "/v1/datasets", files={"counts": counts}, data={"label": "status"}
                )
            self._datasets[samples, genes] = answer.raise_for_status().json()["id"]
        return self._datasets[samples, genes]


def write_cohort(file, samples, genes):
    chance, ill = np.random.default_rng(1), np.arange(samples) % 2
    means = chance.lognormal(4, 1.5, genes) * (1 + 0.2 * np.outer(ill, np.arange(genes) < 50))
    counts = chance.negative_binomial(5, 5 / (5 + means)).astype(np.int32)
    names = [f"s{number}" for number in range(samples)]
    sheet = pd.DataFrame({"status": np.where(ill, "ill", "healthy")}, names)
    about_genes = pd.DataFrame(index=[f"g{number}" for number in range(genes)])
    anndata.AnnData(counts, sheet, about_genes).write_h5ad(file)
