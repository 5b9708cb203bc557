#!/usr/bin/env python3
"""The Ghaffari 2013 study as a skilled NumPy and scikit-learn user would write it.

It is the stated speed baseline and an independent check on error rates. One replicate trains
LDA, 3-NN and an RBF SVM on the ten true markers and on the ten best genes by t-test. Test
samples are drawn for the chosen genes only.

    OMP_NUM_THREADS=1 python baseline.py --samples 180 --reads 25e6 25.05e6 --replicates 20
"""

import argparse
import json
import time

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

GENES, GLOBAL, PER_SUBCLASS, HIGH_VARIANCE, BLOCK, SD, TEST = 20_000, 10, 50, 2_000, 5, 0.6, 3_000
MARKERS = GLOBAL + 2 * PER_SUBCLASS
CLASSIFIERS = {
    "lda": LinearDiscriminantAnalysis,
    "knn": lambda: KNeighborsClassifier(3, algorithm="brute"),
    "svm": lambda: SVC(C=1, gamma=1 / GLOBAL),
}


def expected_total(noise):
    """Mean over samples of sum_j exp(lambda + theta): reads per unit of depth."""
    raised = GLOBAL / 2 + PER_SUBCLASS / 2 + HIGH_VARIANCE / 2
    return (GENES + raised * (np.e - 1)) * np.exp((SD**2 + noise**2) / 2)


def draw(rng, n, genes, mixture, args):
    """Return n balanced samples of the given sorted genes, and their labels."""
    y = np.arange(n) >= n // 2
    subclass = np.where(y, np.arange(n) % 2, -1)
    x = rng.standard_normal((n, len(genes)), dtype=np.float32)
    m, h = np.searchsorted(genes, [MARKERS, MARKERS + HIGH_VARIANCE])
    shared = rng.standard_normal((n, MARKERS // BLOCK))[:, genes[:m] // BLOCK]
    x[:, :m] = np.sqrt(1 - args.correlation) * x[:, :m] + np.sqrt(args.correlation) * shared
    x *= SD
    owner = (genes[:m] - GLOBAL) // PER_SUBCLASS
    x[:, :m] += np.where(genes[:m] < GLOBAL, y[:, None], subclass[:, None] == owner)
    x[:, m:h] += rng.random((n, h - m), dtype=np.float32) > mixture[genes[m:h] - MARKERS]
    if args.reads is None:
        return x, y
    x += args.noise * rng.standard_normal(x.shape, dtype=np.float32)
    depth = rng.uniform(*args.reads, (n, 1)) / expected_total(args.noise)
    return rng.poisson(depth * np.exp(x)).astype(np.float32), y


def replicate(rng, args):
    """Return the six true errors and the number of global markers recovered."""
    mixture = rng.random(HIGH_VARIANCE)
    x, y = draw(rng, args.samples, np.arange(GENES), mixture, args)
    a, b = x[: args.samples // 2], x[args.samples // 2 :]
    t = np.abs(a.mean(0) - b.mean(0)) / np.sqrt(a.var(0) + b.var(0) + 1e-12)
    chosen = {"markers": np.arange(GLOBAL), "t-test": np.argpartition(-t, GLOBAL)[:GLOBAL]}
    needed = np.union1d(*chosen.values())
    test, truth = draw(rng, TEST, needed, mixture, args)
    result = {"recovered": int((chosen["t-test"] < GLOBAL).sum())}
    for selection, genes in chosen.items():
        train = x[:, genes]
        mean, sd = train.mean(0), train.std(0, ddof=1) + 1e-12
        scaled_test = (test[:, np.searchsorted(needed, genes)] - mean) / sd
        for name, make in CLASSIFIERS.items():
            predicted = make().fit((train - mean) / sd, y).predict(scaled_test)
            result[f"{selection}/{name}"] = float((predicted != truth).mean())
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--samples", type=int, default=180)
    parser.add_argument("--reads", type=float, nargs=2, help="omit for latent expression")
    parser.add_argument("--correlation", type=float, default=0.8)
    parser.add_argument("--noise", type=float, default=0.05)
    parser.add_argument("--replicates", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    replicate(rng, args)  # warm-up
    wall, cpu = time.perf_counter(), time.process_time()
    rows = [replicate(rng, args) for _ in range(args.replicates)]
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    columns = {key: np.array([row[key] for row in rows]) for key in rows[0]}
    print(
        json.dumps(
            {
                "seconds_per_replicate": wall / len(rows),
                "cpu_seconds_per_replicate": cpu / len(rows),
                "mean": {key: v.mean() for key, v in columns.items()},
                "sd": {key: v.std(ddof=1) for key, v in columns.items()},
            }
        )
    )


if __name__ == "__main__":
    main()
