"""Binomial thinning: the counts that sequencing less deeply would have given.

Most counts keep few reads. They are drawn here by inversion, which is several times faster than
NumPy's draw with its set-up for every cell. The others are left to NumPy.
"""

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.bits import offset, sequence_start, uniform
from seqplan_workers.numerics.elementary import exp, log
from seqplan_workers.numerics.keys import derive_key, generator
from seqplan_workers.numerics.wide import use_widest_vectors

_LARGEST_INVERTED_MEAN = 60.0  # inversion takes a step for each read that it keeps
_MOST_STEPS = 256  # 25 standard deviations above that mean
_STEPS_AT_ONCE = 8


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
    large, due = np.empty(counts.size + 1, np.int64), 0
    small = np.empty(genes + 1, np.int64)
    for sample in range(samples):
        library, share = counts[sample], shares[sample]
        if share == 1:
            continue
        rarer = min(share, 1 - share)  # count the reads kept or the reads lost
        waiting = 0
        for gene in range(genes):  # without branches, which would mostly be guessed wrong
            is_large = library[gene] * rarer > _LARGEST_INVERTED_MEAN
            large[due], small[waiting] = sample * genes + gene, gene
            due += is_large
            waiting += (library[gene] > 0) & (not is_large)
        _invert(library, small[:waiting], rarer, rarer != share, sequence_start(key, sample))
    return large[:due]


@inlined
def _invert(library: Floats, genes: Indices, chance: float, loses: bool, start: np.uint64) -> None:
    """Walk all genes up their distributions together, dropping each once it has passed its u."""
    waiting = len(genes)
    trials, u, mass, hits = (
        np.empty(waiting),
        np.empty(waiting),
        np.empty(waiting),
        np.empty(waiting),
    )
    for i in range(waiting):
        trials[i] = library[genes[i]]
    log_miss = log(1 - chance)
    for i in range(waiting):
        u[i] = uniform(start + offset(genes[i]))
        mass[i] = exp(trials[i] * log_miss)
    for first in range(0, _MOST_STEPS, _STEPS_AT_ONCE):
        _walk(trials[:waiting], u, mass, hits, first, chance / (1 - chance))
        left = 0
        for i in range(waiting):
            library[genes[i]] = trials[i] - hits[i] if loses else hits[i]
            goes_on = u[i] > 0
            genes[left], trials[left], u[left], mass[left] = genes[i], trials[i], u[i], mass[i]
            left += goes_on
        waiting = left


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
