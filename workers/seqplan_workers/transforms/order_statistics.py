"""Medians and quantiles without sorting.

The bits of a non-negative float rise with its value, so a histogram of them finds the narrow
range that holds a rank. No branch depends on the data, and ties cost nothing.
"""

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.machine import bits_of_double, double_of_bits

_MOST_BINS = 1024


@kernel
def scratch_for(values: int) -> Floats:
    """Return the working space that `value_at` needs, to be reused between calls."""
    return np.empty((3, max(values, _MOST_BINS)))


@kernel
def value_at(rank: float, values: Floats, weights: Floats, scratch: Floats) -> float:
    """Return the least of the non-negative values at which the cumulative weight reaches `rank`.

    With no weights (an empty array) each value counts once, so rank 1 is the smallest.
    """
    weighted = len(weights) > 0
    kept_values, kept_weights, histogram = scratch[0], scratch[1], scratch[2]
    while True:
        least, span = _range_of_bits(values)
        if span == 0:
            return values[0]
        shift = np.uint64(0)
        while span >> shift >= np.uint64(min(len(values) + 8, _MOST_BINS)):
            shift += np.uint64(1)
        bins = np.int64(span >> shift) + 1
        for place in range(bins):
            histogram[place] = 0.0
        for i in range(len(values)):
            histogram[(bits_of_double(values[i]) - least) >> shift] += weights[i] if weighted else 1
        chosen = 0
        while chosen < bins - 1 and histogram[chosen] < rank:
            rank -= histogram[chosen]
            chosen += 1
        kept = np.uint64(0)
        for i in range(len(values)):
            value = values[i]
            kept_values[kept] = value
            if weighted:
                kept_weights[kept] = weights[i]
            kept += np.uint64((bits_of_double(value) - least) >> shift == np.uint64(chosen))
        values, weights = kept_values[: np.int64(kept)], kept_weights[: np.int64(kept)]


@kernel
def neighbours_at(rank: int, values: Floats, scratch: Floats) -> tuple[float, float]:
    """Return the values at `rank` and at the next rank; the largest value is its own next."""
    value = value_at(float(rank), values, values[:0], scratch)
    reached, following = 0, np.uint64(0xFFFFFFFFFFFFFFFF)
    for i in range(len(values)):
        reached += values[i] <= value
        # Values up to `value` wrap round to huge numbers, and so never win.
        following = min(following, bits_of_double(values[i]) - bits_of_double(value) - np.uint64(1))
    if reached > rank or rank == len(values):
        return value, value
    return value, double_of_bits(following + bits_of_double(value) + np.uint64(1))


@inlined
def keep_positive(values: Floats) -> Floats:
    """Move the positive values to the front, and return them."""
    kept = np.uint64(0)
    for i in range(len(values)):
        value = values[i]
        values[kept] = value
        kept += np.uint64(value > 0)
    return values[: np.int64(kept)]


@inlined
def _range_of_bits(values: Floats) -> tuple[np.uint64, np.uint64]:
    least = most = np.int64(bits_of_double(values[0]))
    for i in range(len(values)):
        bits = np.int64(bits_of_double(values[i]))
        least, most = min(least, bits), max(most, bits)
    return np.uint64(least), np.uint64(most - least)
