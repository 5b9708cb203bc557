"""Random bits addressed by (key, sample, gene).

Each sample has its own SplitMix64 sequence (Steele, Lea and Flood 2014), whose start is a hash of
the key and the sample. The gene is the position in it, so any cell can be had alone.
"""

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.machine import double_of_bits
from seqplan_workers.numerics.wide import use_widest_vectors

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
def uniform_of_bits(bits: np.uint64) -> float:
    """Return the middle of one of 2⁵² equal parts of (0, 1), so that 1 - u is exact too."""
    return double_of_bits((bits >> np.uint64(12)) | _ONE) - (1.0 - 2.0**-53)


@inlined
def uniform(state: np.uint64) -> float:
    return uniform_of_bits(mix(state))


@kernel
def sequence_starts(key: int, samples: Indices) -> Array:
    starts = np.empty(len(samples), np.uint64)
    for i in range(len(samples)):
        starts[i] = sequence_start(key, samples[i])
    return starts


@kernel
def uniform_grid(key: int, samples: Indices, genes: Indices) -> Floats:
    """Return samples × genes."""
    use_widest_vectors()
    grid = np.empty((len(samples), len(genes)))
    for i in range(len(samples)):
        start = sequence_start(key, samples[i])
        for j in range(len(genes)):
            grid[i, j] = uniform(start + offset(genes[j]))
    return grid
