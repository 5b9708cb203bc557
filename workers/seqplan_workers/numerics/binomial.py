"""Binomial thinning: the counts that sequencing less deeply would have given.

Counts that keep few reads are drawn by inversion, and the others by rejection. Both work on many
cells at once, which is several times faster than NumPy's draw with its set-up for every cell.
"""

import math

import numpy as np

from seqplan_workers.arrays import Array, Floats
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.bits import mix, offset, sequence_start, uniform
from seqplan_workers.numerics.elementary import exp, log, stirling_remainder
from seqplan_workers.numerics.flags import find_flagged, new_flags
from seqplan_workers.numerics.keys import derive_key, generator
from seqplan_workers.numerics.wide import use_widest_vectors

_LARGEST_INVERTED_MEAN = 30.0  # inversion takes a step for each read that it keeps
_MOST_STEPS = 168  # 25 standard deviations above that mean
_STEPS_AT_ONCE = 8
_REJECTED = -1.0
_NEARLY_1 = 1 - 1e-12  # leaves room for rounding


def thin(counts: Array, shares: Floats, key: int) -> Floats:
    """Keep each read of each sample (row) with that sample's probability; above 1, keep all.

    The fractional part of an estimated count is one more read of that weight, so that the mean
    is exact and a share of 1 changes nothing.
    """
    thinned = np.array(counts, dtype=np.float64, order="C")
    shares = np.minimum(shares, 1.0, dtype=np.float64)
    cells = thinned.reshape(-1)
    estimated = cells if counts.dtype.kind == "f" else cells[:0]
    fractional = np.flatnonzero(estimated != np.floor(estimated))
    fractions = cells[fractional] - np.floor(cells[fractional])
    cells[fractional] -= fractions
    _thin_whole_counts(thinned, shares, derive_key(key, "whole"))
    chances = generator(derive_key(key, "fractions")).random(len(fractions))
    cells[fractional] += fractions * (chances < shares[fractional // thinned.shape[1]])
    return thinned


@kernel
def _thin_whole_counts(counts: Floats, shares: Floats, key: int) -> None:
    use_widest_vectors()
    samples, genes = counts.shape
    is_large, goes_on = new_flags(genes), new_flags(genes)
    trials, u = np.empty(genes), np.empty(genes)
    for sample in range(samples):
        library, share = counts[sample], shares[sample]
        if share == 1:
            continue
        rarer = min(share, 1 - share)  # count the reads kept or the reads lost
        start, log_miss = sequence_start(key, sample), log(1 - rarer)
        for gene in range(genes):
            trials[gene], u[gene] = library[gene], uniform(start + offset(gene))
        for gene in range(genes):
            is_large[gene] = many = trials[gene] * rarer > _LARGEST_INVERTED_MEAN
            # P(no hit) = eˣ ≥ 1 + x, which settles most genes of a shallow library.
            goes_on[gene] = (u[gene] > _NEARLY_1 + trials[gene] * log_miss) & (not many)
            library[gene] = trials[gene] if many or rarer != share else 0.0
        _invert(library, goes_on, trials, u, rarer, rarer == share)
        _reject(library, is_large, start, rarer, rarer == share)


@inlined
def _invert(
    library: Floats, goes_on: Array, trials: Floats, u: Floats, rarer: float, keeps_hits: bool
) -> None:
    """Walk the flagged genes up their distributions together, dropping each once it has passed
    its u. Write what they keep to `library`, and use the other arrays up."""
    genes, places = np.empty(len(library), np.int64), np.empty(len(library), np.int64)
    waiting, log_miss = find_flagged(goes_on, len(library), genes), log(1 - rarer)
    mass, hits = np.empty(waiting), np.empty(waiting)
    for i in range(waiting):
        trials[i], u[i] = trials[np.uint64(genes[i])], u[np.uint64(genes[i])]
    for i in range(waiting):
        mass[i] = exp(trials[i] * log_miss)
    for first in range(0, _MOST_STEPS, _STEPS_AT_ONCE):
        _walk(trials[:waiting], u, mass, hits, first, rarer / (1 - rarer))
        for i in range(waiting):
            library[np.uint64(genes[i])] = hits[i] if keeps_hits else trials[i] - hits[i]
        for i in range(waiting):
            goes_on[i] = u[i] > 0
        waiting = find_flagged(goes_on, waiting, places)
        for i in range(waiting):
            old = np.uint64(places[i])
            genes[i], trials[i], u[i], mass[i] = genes[old], trials[old], u[old], mass[old]


@inlined
def _walk(trials: Floats, u: Floats, mass: Floats, hits: Floats, first: int, odds: float) -> None:
    """Take some steps of P(k + 1) = P(k) (n - k) / (k + 1) · p / (1 - p), from k = `first`."""
    for i in range(len(trials)):
        rest, probability, passed = u[i], mass[i], float(first)
        for step in range(_STEPS_AT_ONCE):
            rest -= probability
            passed += 1.0 if rest > 0 else 0.0
            probability *= (trials[i] - (first + step)) * (odds / (first + step + 1))
        u[i], mass[i], hits[i] = rest, probability, min(passed, trials[i])


@inlined
def _reject(
    library: Floats, goes_on: Array, start: np.uint64, rarer: float, keeps_hits: bool
) -> None:
    """Give the flagged genes an attempt each, together, until all have had one accepted."""
    genes = np.empty(len(library), np.int64)
    waiting, attempt = find_flagged(goes_on, len(library), genes), 0
    trials, hits = np.empty(waiting), np.empty(waiting)
    while waiting:
        for i in range(waiting):
            trials[i] = library[np.uint64(genes[i])]
        for i in range(waiting):
            state = mix(start + offset(genes[i])) + offset(2 * attempt)
            hits[i] = _attempt(trials[i], rarer, uniform(state) - 0.5, uniform(state + offset(1)))
        left = np.uint64(0)
        for i in range(waiting):
            is_rejected = hits[i] == _REJECTED
            kept = hits[i] if keeps_hits else trials[i] - hits[i]
            library[np.uint64(genes[i])] = trials[i] if is_rejected else kept
            genes[left] = genes[i]
            left += np.uint64(is_rejected)
        waiting, attempt = int(left), attempt + 1


@inlined
def _attempt(n: float, p: float, u: float, v: float) -> float:
    """Transformed rejection, for np ≥ 10 and p ≤ ½ (Hörmann 1993, algorithm BTRS).

    u is uniform between ±½, and v between 0 and 1. Over three attempts in four are accepted.
    """
    sd, edge = math.sqrt(n * p * (1 - p)), 1 / (0.5 - abs(u))
    b = 1.15 + 2.53 * sd
    a = -0.0873 + 0.0248 * b + 0.01 * p
    k = np.floor((2 * a * edge + b) * u + n * p + 0.5)
    height = v * (2.83 * b + 5.1) * sd / (b * (a * edge * edge + b))
    accepted = (k >= 0) & (k <= n) & (log(height) <= _log_ratio_to_mode(k, n, p))
    return k if accepted else _REJECTED


@inlined
def _log_ratio_to_mode(k: float, n: float, p: float) -> float:
    """ln (P(k) / P(m)) by Stirling's series, with the large terms cancelled beforehand."""
    m, odds = np.floor((n + 1) * p), p / (1 - p)
    misses, usual_misses = n - k + 1, n - m + 1
    return (
        (m + 0.5) * log((m + 1) / (odds * usual_misses))
        + (n + 1) * log(usual_misses / misses)
        + (k + 0.5) * log(odds * misses / (k + 1))
        + (stirling_remainder(m + 1) + stirling_remainder(usual_misses))
        - (stirling_remainder(k + 1) + stirling_remainder(misses))
    )
