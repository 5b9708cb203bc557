"""Binomial thinning: the counts that sequencing less deeply would have given.

Most counts keep few reads. They are drawn here by inversion, which is several times faster than
NumPy's draw with its set-up for every cell. The others are left to NumPy.
"""

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.bits import offset, sequence_start, uniform
from seqplan_workers.numerics.elementary import exp, log
from seqplan_workers.numerics.flags import find_flagged, new_flags
from seqplan_workers.numerics.keys import derive_key, generator
from seqplan_workers.numerics.wide import use_widest_vectors

_LARGEST_INVERTED_MEAN = 60.0  # inversion takes a step for each read that it keeps
_MOST_STEPS = 256  # 25 standard deviations above that mean
_STEPS_AT_ONCE = 8
_NEARLY_1 = 1 - 1e-12  # leaves room for rounding


def thin(counts: Array, shares: Floats, key: int) -> Floats:
    """Keep each read of each sample (row) with that sample's probability; above 1, keep all.

    The fractional part of an estimated count is one more read of that weight, so that the mean
    is exact and a share of 1 changes nothing.
    """
    thinned = np.array(counts, dtype=np.float64, order="C")
    shares = np.minimum(shares, 1.0, dtype=np.float64)
    cells = thinned.reshape(-1)
    random = generator(derive_key(key, "large"))
    estimated = cells if counts.dtype.kind == "f" else cells[:0]
    fractional = np.flatnonzero(estimated != np.floor(estimated))
    fractions = cells[fractional] - np.floor(cells[fractional])
    cells[fractional] -= fractions
    large = _thin_small_counts(thinned, shares, derive_key(key, "small"))
    genes = thinned.shape[1]
    cells[large] = random.binomial(cells[large].astype(np.int64), shares[large // genes])
    cells[fractional] += fractions * (random.random(len(fractions)) < shares[fractional // genes])
    return thinned


@kernel
def _thin_small_counts(counts: Floats, shares: Floats, key: int) -> Indices:
    """Thin in place, and return the flat positions of the counts that are too large for it."""
    use_widest_vectors()
    samples, genes = counts.shape
    large, due = np.empty(counts.size, np.int64), 0
    is_large, goes_on, places = new_flags(genes), new_flags(genes), np.empty(genes, np.int64)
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
        for gene in places[: find_flagged(is_large, genes, places)]:
            large[due] = sample * genes + gene
            due += 1
        _invert(library, goes_on, trials, u, rarer, rarer == share)
    return large[:due]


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
