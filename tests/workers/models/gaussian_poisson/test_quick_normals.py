"""The stated errors of the quick normals, on which the bounds on |t| rest."""

import numba
import numpy as np
from scipy import special

from seqplan_workers.models.gaussian_poisson.quick_normals import (
    QUICK_ERROR,
    most_square,
    quick_normal,
)
from seqplan_workers.numerics.rough import NORMAL_REACH

_TAILS = np.concatenate([np.arange(100_000), np.geomspace(1e5, 2**31 - 1, 900_000)]).astype(int)
BITS = np.concatenate([_TAILS, 2**32 - 1 - _TAILS])
# The normals of the least and the greatest uniform that start with those bits.
ENDS = special.ndtri(np.clip([BITS / 2**32, (BITS + 1) / 2**32], 2.0**-53, 1 - 2.0**-53))


def of_bits(function):
    return numba.vectorize(lambda bits: function(bits))(BITS.astype(np.uint32).view(np.int32))


def test_a_quick_normal_is_within_its_error_or_unknown():
    normals = of_bits(quick_normal)
    known = ~np.isnan(normals)
    assert (~known).sum() < 3000
    assert np.abs(ENDS[:, known]).max() < NORMAL_REACH
    assert np.abs(normals - ENDS)[:, known].max() < 0.98 * QUICK_ERROR


def test_no_normal_exceeds_its_most_square():
    squares = of_bits(most_square)
    assert (squares >= ENDS**2).all()
    assert (squares < 1.3 * (ENDS**2).max(axis=0) + 0.15)[np.abs(ENDS).max(axis=0) < 5].all()
