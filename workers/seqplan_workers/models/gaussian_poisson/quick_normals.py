"""What the leading 32 bits of a uniform u say about its normal Φ⁻¹(u), in a few instructions.

Both answers start from -log₂(4u(1 - u)), read off a float's bits. That never understates it.
"""

import math

import numpy as np

from seqplan_workers.compiled import inlined
from seqplan_workers.numerics.elementary import polynomial
from seqplan_workers.numerics.machine import bits_of_single, fma

single = np.float32

QUICK_ERROR = 0.0105

_MOST_LOG = single(19.75)  # keeps the normal within `NORMAL_REACH`
# A minimax fit of Φ⁻¹(u) / (2u - 1) in that logarithm, for 2u - 1 in units of 2⁻³¹.
_FIT = (-1.2511015e-06, 6.8655171e-05, -0.0013140161, 0.0065902818, 0.23397946, 1.2340636)
_QUANTILE = tuple(single(coefficient / 2**31) for coefficient in _FIT)


@inlined
def quick_normal(leading_bits: np.int32) -> np.float32:
    """Return the normal to within `QUICK_ERROR`, or NaN in the far tails."""
    log = _minus_log2(abs(single(leading_bits)), 1.0, 0.0)
    normal = single(np.int32(leading_bits ^ -(2**31))) * polynomial(log, _QUANTILE)
    return normal if log < _MOST_LOG else single(np.nan)


@inlined
def most_square(leading_bits: np.int32) -> np.float32:
    """Return at least the normal's square, which never exceeds -2 ln(4u(1 - u))."""
    tail = single(np.int32(leading_bits ^ (leading_bits >> 31)))
    return _minus_log2(tail, 2 * math.log(2), 0.001)  # with room for rounding


@inlined
def _minus_log2(tail: np.float32, times: float, plus: float) -> np.float32:
    """`tail` is u's distance from the nearer of 0 and 1, in units of 2⁻³²."""
    bits = bits_of_single(tail * (single(2**32) - tail))
    return fma(single(bits), single(-times / 2**23), single(times * (127 + 62) + plus))
