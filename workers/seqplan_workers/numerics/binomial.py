"""Binomial thinning: the counts that sequencing less deeply would have given."""

import numpy as np

from seqplan_workers.arrays import Array, Floats
from seqplan_workers.numerics.keys import generator


def thin(counts: Array, shares: Floats, key: int) -> Array:
    """Keep each read of each sample (row) with that sample's probability.

    The fractional part of an estimated count is one more read of that weight, so that the mean
    is exact and a share of 1 changes nothing.
    """
    random = generator(key)
    thinned = np.array(counts, order="C")
    for row in np.flatnonzero(shares < 1):
        library, share = thinned[row], shares[row]
        present = np.flatnonzero(library)
        reads = library[present].astype(np.int64)
        kept = random.binomial(reads, share)
        if counts.dtype.kind == "f":
            kept = kept + (library[present] - reads) * (random.random(len(present)) < share)
        library[present] = kept
    return thinned
