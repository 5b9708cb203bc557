"""Choosing genes for three or more classes, so that every pair of them can be told apart.

By F alone, a class that stands far apart would take every gene, and leave the others none.
"""

from itertools import combinations

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Labels
from seqplan_workers.compiled import kernel
from seqplan_workers.selections.scores import highest

_SINGLY = 32  # after each so many genes, one more is taken at a time, which keeps long lists quick


def separating_genes(means: Floats, labels: Labels, count: int) -> Indices:
    """Return ascending genes, from class × gene means in units of each gene's SD.

    The candidates are the best genes by F, and each pair's best by t.
    """
    if count >= means.shape[1]:
        return np.arange(means.shape[1])
    sizes = np.bincount(labels)
    pairs = np.array(list(combinations(range(len(sizes)), 2)))
    precisions = 1 / (1 / sizes)[pairs].sum(axis=1)
    candidates = _candidates(means, pairs, precisions, count)
    gaps = np.diff(means[:, candidates][pairs], axis=1)[:, 0]
    return candidates[_neediest_first(np.ascontiguousarray(precisions[:, None] * gaps**2), count)]


@kernel
def _candidates(means: Floats, pairs: Indices, precisions: Floats, count: int) -> Indices:
    genes = means.shape[1]
    listed, squared_t, total = np.zeros(genes, np.bool_), np.empty(genes), np.zeros(genes)
    for pair in range(len(pairs)):
        first, second = means[pairs[pair, 0]], means[pairs[pair, 1]]
        for gene in range(genes):
            squared_t[gene] = precisions[pair] * (first[gene] - second[gene]) ** 2
            total[gene] += squared_t[gene]
        for gene in highest(squared_t, 2 * count // len(pairs) + 2):
            listed[gene] = True
    for gene in highest(total, count):
        listed[gene] = True
    return np.flatnonzero(listed)


@kernel
def _neediest_first(squared_t: Floats, count: int) -> Indices:
    """Take the gene with the largest Σ t² / (1 + the t² that the pair has so far), over pairs.

    The first is thus the best by F, and later ones serve the pairs that still lack genes.
    """
    pairs, genes = squared_t.shape
    so_far, taken, found = np.ones(pairs), np.zeros(genes, np.bool_), 0
    while found < count:
        gains = np.zeros(genes)
        for pair in range(pairs):
            need = 1 / so_far[pair]
            for gene in range(genes):
                gains[gene] = -1.0 if taken[gene] else gains[gene] + need * squared_t[pair, gene]
        at_once = min(1 + found // _SINGLY, count - found)
        for gene in highest(gains, at_once):
            taken[gene] = True
            for pair in range(pairs):
                so_far[pair] += squared_t[pair, gene]
        found += at_once
    return np.flatnonzero(taken)
