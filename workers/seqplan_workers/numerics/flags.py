"""Finding the few flagged cells of a vector, without a test and a branch for each cell."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from seqplan_workers.arrays import Array
from seqplan_workers.compiled import inlined

_WORD = 64
_PACKER = np.uint64(0x0102040810204080)  # takes eight bytes' last bits to the top of a product


@inlined
def new_flags(cells: int) -> Array:
    return np.zeros((cells // _WORD + 1) * _WORD, np.uint8)


@inlined
def find_flagged(flags: Array, cells: int, places: Array) -> int:
    """Write where the first `cells` flags are 1 to `places`, ascending, and return how many."""
    eights, found = flags.view(np.uint64), 0
    for first in range(0, cells, _WORD):
        word = np.uint64(0)
        for byte in range(8):
            packed = (eights[np.uint64(first // 8 + byte)] * _PACKER) >> np.uint64(56)
            word |= packed << np.uint64(8 * byte)
        if cells - first < _WORD:
            word &= (np.uint64(1) << np.uint64(cells - first)) - np.uint64(1)
        while word:
            places[np.uint64(found)] = first + np.int64(trailing_zeros(word))
            found += 1
            word &= word - np.uint64(1)
    return found
