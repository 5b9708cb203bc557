"""Keys: randomness is named by what it is for, never by when it is drawn."""

import hashlib

import numpy as np


def derive_key(parent: int, *names: int | str) -> int:
    """Return the 63-bit key of a named stream under a seed or another key."""
    address = "/".join(map(str, (parent, *names)))
    return int.from_bytes(hashlib.blake2b(address.encode(), digest_size=8).digest()) >> 1


def generator(key: int) -> np.random.Generator:
    """Return a sequential stream, for draws that are always made whole, such as a shuffle."""
    return np.random.Generator(np.random.PCG64(key))
