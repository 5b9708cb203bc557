"""Random bits addressed by (key, sample, gene).

Each sample has its own SplitMix64 sequence (Steele, Lea and Flood 2014), whose start is a hash of
the key and the sample. The gene is the position in it, so any cell can be had alone.
"""

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.machine import double_of_bits

_STEP = np.uint64(0x9E3779B97F4A7C15)
_ONE = np.uint64(0x3FF0000000000000)


@inlined
def mix(state: np.uint64) -> np.uint64:
    """SplitMix64's output function (Stafford's variant 13)."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@inlined
def offset(position: int) -> np.uint64:
    """What a sequence's state has gained by this position."""
    return np.uint64(position) * _STEP


@inlined
def sequence_start(key: int, sample: int) -> np.uint64:
    return mix(mix(np.uint64(key)) + offset(sample))


@inlined
def uniform(state: np.uint64) -> float:
    """Return the middle of one of 2⁵² equal parts of (0, 1), so that 1 - u is exact too."""
    return double_of_bits((mix(state) >> np.uint64(12)) | _ONE) - (1.0 - 2.0**-53)


@kernel
def uniform_grid(key: int, samples: Indices, genes: Indices, by_gene: bool) -> Floats:
    """Return uniforms as samples × genes, or as genes × samples if `by_gene`."""
    starts = np.empty(len(samples), np.uint64)
    for i in range(len(samples)):
        starts[i] = sequence_start(key, samples[i])
    offsets = np.empty(len(genes), np.uint64)
    for j in range(len(genes)):
        offsets[j] = offset(genes[j])
    return _uniforms_of_sums(offsets, starts) if by_gene else _uniforms_of_sums(starts, offsets)


@inlined
def _uniforms_of_sums(outer: Array, inner: Array) -> Floats:
    grid = np.empty((len(outer), len(inner)))
    for i in range(len(outer)):
        state = outer[i]
        for j in range(len(inner)):
            grid[i, j] = uniform(state + inner[j])
    return grid
