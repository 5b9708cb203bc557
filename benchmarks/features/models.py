"""Each data model's training matrix, against NumPy's samplers."""

import argparse
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from benchmarks.features.contest import Call, Contest
from benchmarks.features.lab import Lab
from benchmarks.features.sizes import Size, cohort, draw
from seqplan_workers.arrays import Array, Floats
from seqplan_workers.dataset import Dataset
from seqplan_workers.models import MODELS, build_model
from seqplan_workers.models.base import DataModel, Inputs
from seqplan_workers.models.pilot.fitted import Genes
from support import baseline
from support.truths import as_dataset

_RANDOM = np.random.default_rng(1)


def _settings(size: Size) -> dict[str, dict[str, Any]]:
    simulated = {"genes": size.genes, **size.data}
    varied = min(baseline.HIGH_VARIANCE, size.genes - baseline.MARKERS)
    return {
        "gaussian-poisson": simulated | {"high_variance_genes": varied},
        "negative-binomial": simulated,
        "transcriptome": simulated,
        "resample": {"dataset": "cohort", "reads": size.reads / 5},
        "pilot": {"dataset": "cohort", **size.data},
    }


def _dataset(size: Size) -> Dataset:
    held = cohort(size)
    return as_dataset(held.values().astype(np.int32), held.labels)


def _numpy_resample(dataset: Dataset, reads: float) -> list[Floats]:
    shares = np.minimum(reads / np.array(dataset.facts.library_sizes), 1)
    thinned, labels = _RANDOM.binomial(dataset.counts, shares[:, None]), dataset.facts.labels
    classes = (_RANDOM.permutation(np.flatnonzero(np.equal(labels, k))) for k in (0, 1))
    sides = zip(*(np.split(rows, [len(rows) // 5]) for rows in classes), strict=True)
    return [thinned[np.concatenate(side)].astype(float) for side in sides]


def _numpy_pilot(genes: Genes, size: Size) -> Array:
    """Poisson log-normal counts with class effects, shared factors and uneven libraries."""
    normals = partial(_RANDOM.standard_normal, dtype=np.float32)
    (z,), (units,) = genes.z, genes.units
    effects = (z + normals(len(z))) * units * (_RANDOM.random(len(z)) < 0.1)
    logs = normals((size.samples, len(effects)))
    logs += normals((size.samples, len(genes.loadings))) @ genes.loadings
    logs *= genes.spreads
    logs += genes.levels
    logs[: size.samples // 2] += effects
    means = np.exp(logs, out=logs)
    depths = size.reads * _RANDOM.lognormal(0, 0.3, size.samples) / means.sum(axis=1)
    return _RANDOM.poisson(means * depths[:, None])


def _numpy_peer(model: Any, size: Size, inputs: Inputs) -> Call:
    if model.name == "gaussian-poisson":
        reads = [size.reads * baseline.GENES / size.genes] * 2  # the same reads for each gene
        options = argparse.Namespace(reads=reads, correlation=model.correlation, noise=model.noise)
        mixture = _RANDOM.random(baseline.HIGH_VARIANCE)
        genes = np.arange(size.genes)
        return partial(baseline.draw, _RANDOM, size.samples, genes, mixture, options)
    if model.name == "resample":
        return partial(_numpy_resample, inputs.datasets["cohort"], model.reads)
    if model.name == "pilot":
        return partial(_numpy_pilot, Genes.read(inputs.prepared[model.preparation()]), size)
    population = model.population(1)
    shapes, means = 1 / population.dispersions, population.means[0]
    chances = shapes / (shapes + means * size.reads / means.sum())
    return partial(_RANDOM.negative_binomial, shapes, chances, (size.samples, size.genes))


def _matrix(model: DataModel, inputs: Inputs) -> object:
    return draw(model, inputs).training.values()


def _fit(model: DataModel, dataset: Dataset, prepared: dict[str, Any]) -> None:
    prepared[str(model.preparation())] = model.prepare(dataset, 1)


def contests(sizes: Sequence[Size], lab: Lab) -> Iterator[Contest]:
    for size in sizes:
        settings, dataset, prepared = _settings(size), _dataset(size), {}
        inputs = Inputs({"cohort": dataset}, prepared)
        known = size, f"{size.shape}, {size.reads:,.0f} reads", size.cells
        for name in MODELS:
            model = build_model({"model": name, **settings[name]})
            if model.preparation():
                yield Contest(f"{name}: fitting", *known, partial(_fit, model, dataset, prepared))
            peer = _numpy_peer(model, size, inputs)
            yield Contest(name, *known, partial(_matrix, model, inputs), {"NumPy": peer})
        yield lab.study(
            size,
            data=[{"model": name, **own} for name, own in settings.items() if "dataset" not in own],
            analysis={"transform": "none", "selection": "t-test", "classifier": "lda"},
            evaluation={"test_samples": 100},
            metrics=["error"],
        )
