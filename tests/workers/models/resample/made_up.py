"""Made-up datasets, and studies of them."""

import numpy as np

from seqplan_workers.models.base import Inputs
from seqplan_workers.spec.expand import expand
from support.studies import run_study
from support.truths import as_dataset


def dataset_of(labels, *, follows=None, genes=300, fold=2.5, depths=1.0, seed=0, **columns):
    """Twenty genes mark each later class, or else each value of `follows` has its own profile."""
    random = np.random.default_rng(seed)
    labels = np.asarray(labels, dtype=int)
    means = np.tile(random.lognormal(4, 1.5, genes), (len(labels), 1))
    if follows is None:
        means[labels[:, None] == 1 + np.arange(genes) // 20] *= fold
    else:
        means *= random.lognormal(0, 0.7, (np.max(follows) + 1, genes))[follows]
    means *= random.lognormal(0, 0.2, (len(labels), 1)) * np.reshape(depths, (-1, 1))
    counts = random.poisson(means * random.gamma(4, 1 / 4, means.shape)).astype(np.int32)
    return as_dataset(counts, labels, **columns)


def study_of(dataset, data=(), **spec):
    document = {"seed": 1, "data": {"model": "resample", "dataset": "d", **dict(data)}, **spec}
    return expand(document, lambda _: dataset.facts)


def run(study, dataset, replicates):
    return run_study(study, replicates, Inputs({"d": dataset}))
