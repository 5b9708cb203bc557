"""Scoring genes in one pass over the matrix, and taking the best.

Sums of whole counts are exact and nothing is divided until the end, so genes that tie in theory
tie here too.
"""

from collections.abc import Callable

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Labels
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.samples import HeldSamples, Samples

_MOST_CELLS = 1 << 21
_NO_VARIANCE = 1e-100  # so that a constant gene has t = 0


def squared_correlations(samples: Samples, genes: Indices | None = None) -> Floats:
    """Return each gene's r² with two classes: t² / (t² + n - 2), or 0 for a constant gene."""
    return _in_blocks(_scores, samples, genes)[0]


def standard_means(samples: Samples) -> Floats:
    """Return class × gene means, in units of each gene's SD within the classes."""
    return _in_blocks(_standard_means, samples, None)


def spreads(samples: Samples) -> Floats:
    """Return each gene's variance times n(n - 1)."""
    return _in_blocks(_scores, samples, None)[1]


@kernel
def highest(scores: Floats, count: int) -> Indices:
    """Return the places of the `count` highest scores, ascending. Ties go to the lowest place."""
    if count >= len(scores):
        return np.arange(len(scores))
    best = np.full(count, -np.inf)  # a heap, with the least of the best scores first
    for score in scores:
        if score > best[0]:
            _replace_least(best, score)
    least, ties = best[0], 0
    for score in best:
        ties += score == least
    places, found = np.empty(count, np.int64), 0
    for place in range(len(scores)):
        if scores[place] > least or (ties > 0 and scores[place] == least):
            ties -= scores[place] == least
            places[found] = place
            found += 1
    return places[:found]


@inlined
def _replace_least(heap: Floats, score: float) -> None:
    parent, child = 0, 1
    while child < len(heap):
        child += child + 1 < len(heap) and heap[child + 1] < heap[child]
        if heap[child] >= score:
            break
        heap[parent] = heap[child]
        parent, child = child, 2 * child + 1
    heap[parent] = score


def _in_blocks(
    score: Callable[[Samples, Indices | None], Floats], samples: Samples, genes: Indices | None
) -> Floats:
    """Score the genes in blocks, so that a large matrix is never drawn whole."""
    count = samples.genes if genes is None else len(genes)
    step = max(_MOST_CELLS // len(samples.labels), 1)
    if count <= step or isinstance(samples, HeldSamples):
        return score(samples, genes)
    blocks = np.split(np.arange(count) if genes is None else genes, range(step, count, step))
    return np.hstack([score(samples, block) for block in blocks])


def _standard_means(samples: Samples, genes: Indices | None) -> Floats:
    held = samples.held if genes is None else HeldSamples(samples.values(genes), samples.labels)
    return held.moments.means / np.sqrt(held.moments.variance + _NO_VARIANCE)


def _scores(samples: Samples, genes: Indices | None) -> Floats:
    values = samples.values(genes)
    by_gene = not values.flags.c_contiguous
    matrix = np.ascontiguousarray(values.T if by_gene else values, dtype=np.float64)
    return _score_genes(matrix, samples.labels, by_gene)


@kernel
def _score_genes(matrix: Floats, labels: Labels, by_gene: bool) -> Floats:
    """Return r² and the spread. Both memory orders add in the same order, so they agree."""
    samples, positives = len(labels), labels.sum()
    weights = labels * float(samples) - positives  # the centred labels, times n
    sums = _sums_by_gene(matrix, weights) if by_gene else _sums_by_sample(matrix, weights)
    scores = np.empty((2, sums.shape[1]))
    for gene in range(sums.shape[1]):
        spread = samples * sums[1, gene] - sums[0, gene] ** 2
        scale = spread * positives * (samples - positives)
        scores[0, gene] = sums[2, gene] ** 2 / scale if scale > 0 else 0.0
        scores[1, gene] = spread if spread > 0 else 0.0
    return scores


@inlined
def _sums_by_sample(matrix: Floats, weights: Floats) -> Floats:
    """Σd, Σd² and Σd·weight, where d is measured from the first sample, to keep its digits."""
    sums = np.zeros((3, matrix.shape[1]))
    for sample in range(matrix.shape[0]):
        weight = weights[sample]
        for gene in range(matrix.shape[1]):
            difference = matrix[sample, gene] - matrix[0, gene]
            sums[0, gene] += difference
            sums[1, gene] += difference * difference
            sums[2, gene] += difference * weight
    return sums


@inlined
def _sums_by_gene(matrix: Floats, weights: Floats) -> Floats:
    """The same sums, of genes × samples."""
    sums = np.empty((3, matrix.shape[0]))
    for gene in range(matrix.shape[0]):
        total = squares = weighted = 0.0
        for sample in range(matrix.shape[1]):
            difference = matrix[gene, sample] - matrix[gene, 0]
            total += difference
            squares += difference * difference
            weighted += difference * weights[sample]
        sums[0, gene], sums[1, gene], sums[2, gene] = total, squares, weighted
    return sums
