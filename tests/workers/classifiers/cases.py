"""Small data sets for the classifiers' tests."""

import numpy as np

from seqplan_workers.arrays import as_labels
from seqplan_workers.classifiers.base import Training
from seqplan_workers.evaluation import class_sizes


def training_of(values, labels, balanced=True, key=1, genes=None):
    values = np.asfortranarray(values, dtype=float)
    genes = np.arange(values.shape[1]) if genes is None else np.asarray(genes)
    return Training(values, as_labels(labels), balanced, key, genes)


def draw_counts(rng, sizes, genes, signal=0.7, mean=20.0):
    """Overdispersed counts, with five genes raised in each class after class 0."""
    labels = rng.permutation(as_labels(np.repeat(range(len(sizes)), sizes)))
    shift = signal * (labels[:, None] == np.arange(genes) // 5 + 1)
    counts = rng.poisson(mean * np.exp(shift + rng.normal(0, 0.6, shift.shape)))
    return np.asfortranarray(counts, dtype=float), labels


def scaled(known, new):
    mean, sd = known.mean(axis=0), known.std(axis=0)
    sd[sd == 0] = 1
    return np.asfortranarray((known - mean) / sd), np.asfortranarray((new - mean) / sd)


def problem(sizes=(30, 30), genes=10, new=400, seed=0, balanced=True, scale=True, **model):
    """Return a Training, new samples and their labels."""
    rng = np.random.default_rng(seed)
    known, labels = draw_counts(rng, sizes, genes, **model)
    fresh, truth = draw_counts(rng, class_sizes(new, [1] * len(sizes)), genes, **model)
    if scale:
        known, fresh = scaled(known, fresh)
    return training_of(known, labels, balanced, seed), fresh, truth
