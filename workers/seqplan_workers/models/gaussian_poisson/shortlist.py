"""From each gene's bound on its score to the few genes that must be drawn. NaN is no bound."""

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.compiled import kernel
from seqplan_workers.numerics.flags import find_flagged, new_flags
from seqplan_workers.numerics.machine import bits_of_single, single_of_bits
from seqplan_workers.selections.scores import highest

_LANES = 256


@kernel
def promising(bounds: Array, count: int) -> Indices:
    """Return, ascending, the `count` genes of highest bounds or a few more, and those with none.

    The genes are dealt into lanes, and each of the best lanes has a gene that reaches its peak.
    """
    peaks = np.zeros(max(_LANES, 8 * count), np.int32)  # as bits, whose maximum vectorises
    for start in range(0, len(bounds), len(peaks)):
        part = bounds[start : start + len(peaks)]
        for lane in range(len(part)):
            known = part[lane] if part[lane] > 0 else np.float32(0)
            peaks[lane] = max(peaks[lane], bits_of_single(known))
    least = _least_of_best(peaks.astype(np.float64), count)
    return _reaching(bounds, np.float64(single_of_bits(np.int32(least))))


@kernel
def contenders(bounds: Array, probes: Indices, scores: Floats, count: int) -> Indices:
    """Return the genes that may be among the `count` best, given as many probes' exact scores."""
    needed = _least_of_best(scores, count)
    genes = _reaching(bounds, needed)
    kept = probe = 0
    for gene in genes:
        while probe < len(probes) - 1 and probes[probe] < gene:
            probe += 1
        genes[kept] = gene
        kept += not (probes[probe] == gene and scores[probe] < needed)
    return genes[:kept]


@kernel
def _least_of_best(scores: Floats, count: int) -> float:
    least = np.inf
    for place in highest(scores, count):
        least = min(least, scores[place])
    return least


@kernel
def _reaching(bounds: Array, score: float) -> Indices:
    flags, genes = new_flags(len(bounds)), np.empty(len(bounds), np.int64)
    least = np.float32(score)  # rounding keeps the order, so no gene is lost by it
    for gene in range(len(bounds)):
        flags[gene] = not bounds[gene] < least
    return genes[: find_flagged(flags, len(bounds), genes)].copy()
