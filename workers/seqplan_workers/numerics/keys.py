"""Keys: randomness is named by what it is for, never by when it is drawn."""

import hashlib

import numpy as np

from seqplan_workers.arrays import Floats, Indices

_GOLDEN_STEP = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio


def derive_key(parent: int, *names: int | str) -> int:
    """Return the 63-bit key of a named stream under a seed or another key."""
    address = "/".join(map(str, (parent, *names)))
    return int.from_bytes(hashlib.blake2b(address.encode(), digest_size=8).digest()) >> 1


def generator(key: int) -> np.random.Generator:
    """Return a sequential stream, for draws that are always made whole, such as a shuffle."""
    return np.random.Generator(np.random.PCG64(key))


def even_quantiles(key: int, numbers: Indices) -> Floats:
    """Step round a circle by the golden ratio from a random start, and fold it onto 0 to 1.

    Each point is uniform, and any run of them is spread evenly (Knuth, The Art of Computer
    Programming, 6.4). The fold spares a mean the jump from 1 back to 0 (Hickernell 2002).
    """
    turns = np.uint64(2 * key) + numbers.astype(np.uint64) * _GOLDEN_STEP
    return (np.minimum(turns, ~turns) >> np.uint64(10)).astype(np.float64) * 2.0**-53
