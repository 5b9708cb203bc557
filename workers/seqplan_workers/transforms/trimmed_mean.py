"""The trimmed mean of M values (Robinson and Oshlack 2010), with edgeR's default settings.

With p and q a gene's shares of a sample and of the reference, M = log₂(p/q) and
A = (log₂ p + log₂ q)/2. The genes in the outer 30% of M or 5% of A are trimmed.
"""

import math

import numpy as np

from seqplan_workers.arrays import Array, Floats
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.elementary import log
from seqplan_workers.transforms.order_statistics import scratch_for, value_at

_M_TRIM, _A_TRIM = 0.3, 0.05
_NO_CHANGE = 2**1e-6
_ROUNDING = 1e-11  # keys nearer than this may tie or change places once their logs are rounded


@kernel
def trimmed_mean_factors(
    counts: Floats, totals: Floats, reference: Floats, reference_total: float
) -> Floats:
    """Return each sample's factor against positive reference counts; NaN if no gene is kept."""
    factors, genes = np.empty(len(counts)), len(reference)
    own_shares, other_shares, keys = np.empty(genes), np.empty(genes), np.empty(genes)
    keep, scratch = np.empty(genes, np.bool_), scratch_for(genes)
    for sample in range(len(counts)):
        row, total = counts[sample], totals[sample]
        shared = _gather_shared(row, reference, own_shares, other_shares)
        p, q, kept = own_shares[:shared], other_shares[:shared], keep[:shared]
        changed = False
        for i in range(shared):
            p[i], q[i], kept[i] = p[i] / total, q[i] / reference_total, True
            changed |= (p[i] >= q[i] * _NO_CHANGE) | (q[i] >= p[i] * _NO_CHANGE)
        if changed:
            for by_m in (True, False):
                _trim(p, q, by_m, kept, keys[:shared], scratch)
            factors[sample] = _weighted_mean_ratio(p, q, kept, total, reference_total)
        else:
            factors[sample] = 1.0 if shared else math.nan
    return factors


@inlined
def _gather_shared(counts: Floats, reference: Floats, own: Floats, other: Floats) -> int:
    shared = np.uint64(0)
    for gene in range(len(counts)):
        own[shared], other[shared] = counts[gene], reference[gene]
        shared += np.uint64(counts[gene] > 0)
    return int(np.int64(shared))


@kernel
def _trim(p: Floats, q: Floats, by_m: bool, kept: Array, keys: Floats, scratch: Floats) -> None:
    """Strike out both tails of M or of A. They are ranked by p/q or p·q, which need no logs."""
    for i in range(len(keys)):
        keys[i] = p[i] / q[i] if by_m else p[i] * q[i]
    first = int(len(keys) * (_M_TRIM if by_m else _A_TRIM)) + 1
    for rank, outwards in ((first, -1), (len(keys) + 1 - first, 1)):
        edge = value_at(float(rank), keys, keys[:0], scratch)
        low, high = edge * (1 - _ROUNDING), edge * (1 + _ROUNDING)
        below = 0
        for i in range(len(keys)):
            below += keys[i] < low
            kept[i] &= keys[i] <= high if outwards > 0 else keys[i] >= low
        near, found = np.empty(len(keys), np.int64), 0
        for i in range(len(keys)):
            if abs(keys[i] - edge) <= 2 * _ROUNDING * edge and low <= keys[i] <= high:
                near[found] = i
                found += 1
        if found > 1:
            _trim_ties(p, q, by_m, near[:found], rank - below, outwards, kept, scratch)


@inlined
def _trim_ties(
    p: Floats,
    q: Floats,
    by_m: bool,
    near: Array,
    rank: int,
    outwards: int,
    kept: Array,
    scratch: Floats,
) -> None:
    """Rank the genes at a boundary as edgeR does: by their rounded logs, with ties averaged."""
    logs, least = np.empty(len(near)), math.inf
    for i in range(len(near)):
        own, other = p[near[i]], q[near[i]]
        logs[i] = np.log2(own / other) if by_m else (np.log2(own) + np.log2(other)) / 2
        least = min(least, logs[i])
    for i in range(len(near)):
        logs[i] -= least  # `value_at` takes no negative values
    edge = value_at(float(rank), logs, logs[:0], scratch)
    mean_rank = 0.5
    for i in range(len(near)):
        mean_rank += (logs[i] < edge) + 0.5 * (logs[i] == edge)
    for i in range(len(near)):
        beyond = mean_rank - rank if logs[i] == edge else logs[i] - edge
        kept[near[i]] &= beyond * outwards <= 0


@inlined
def _weighted_mean_ratio(p: Floats, q: Floats, kept: Array, size: float, other: float) -> float:
    """Average M over the kept genes, weighting by its inverse binomial variance. Spoils p and q."""
    count = np.uint64(0)
    for i in range(len(p)):
        p[count], q[count] = p[i], q[i]
        count += np.uint64(kept[i])
    for i in range(np.int64(count)):
        own_reads, other_reads = p[i] * size, q[i] * other
        weight = own_reads * other_reads / ((1 - p[i]) * other_reads + (1 - q[i]) * own_reads)
        p[i], q[i] = weight * log(p[i] / q[i]), weight
    weighted_sum = weights = 0.0
    for i in range(np.int64(count)):
        weighted_sum += p[i]
        weights += q[i]
    return math.exp(weighted_sum / weights)
