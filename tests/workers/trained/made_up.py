"""Samples of one made-up tissue, in which each class but the first has fifteen markers."""

import numpy as np

GENES = [f"ENSG{number:011}.{number % 7 + 1}" for number in range(400)]


def samples(count, seed, classes=2, tissue=0):
    means = np.exp(np.random.default_rng(tissue).normal(5, 1.3, len(GENES)))
    random, labels = np.random.default_rng([1, seed]), np.arange(count) % classes
    means = means * random.uniform(0.5, 2, (count, 1))
    means[(labels[:, None] > 0) & (np.arange(len(GENES)) // 15 + 1 == labels[:, None])] *= 1.6
    counts = random.poisson(means * random.gamma(8, 1 / 8, means.shape))
    counts[:, -1] = 0
    return counts.astype(np.int32), labels
