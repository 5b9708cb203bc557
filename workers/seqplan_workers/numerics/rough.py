"""Cheap single-precision stand-ins with known errors. They serve bounds, and never give a value."""

import math

import numpy as np

from seqplan_workers.compiled import inlined
from seqplan_workers.numerics.elementary import polynomial
from seqplan_workers.numerics.machine import bits_of_single, single_of_bits

NORMAL_REACH = 5.0
NORMAL_ERROR = 6e-4  # absolute
EXP_ERROR = 2e-5  # relative


def _singles(*values: float) -> tuple[np.float32, ...]:
    return tuple(np.float32(values))


# Chebyshev interpolants: log₂ on [1, 2]; -Φ⁻¹(2^(-t²)) for t in [1, 4.67]; 2ˣ on [-½, ½].
_LOG2 = _singles(0.04300496, -0.40251339, 1.58947429, -3.48987855, 5.04785541, -2.78792621)
_QUANTILE = _singles(
    -0.000427102, 0.008685267, -0.073924024, 0.343256442, -0.955679996, 2.864583118, -2.186155089
)
_EXP2 = _singles(0.00966637, 0.05592198, 0.24022349, 0.69312105, 1.0)
_LEAST_TAIL = np.float32(1240)  # out of 2³²: just inside NORMAL_REACH
_ROUNDER = np.float32(1.5 * 2**23)


@inlined
def rough_normal(leading_bits: np.int32) -> np.float32:
    """Return Φ⁻¹ of any uniform that starts with these 32 bits, or NaN beyond NORMAL_REACH."""
    tail = np.float32(np.int32(leading_bits ^ (leading_bits >> 31))) + np.float32(0.5)
    bits = bits_of_single(tail)
    mantissa = single_of_bits(np.int32((bits & 0x7FFFFF) | 0x3F800000))
    minus_log2 = np.float32(np.int32(127 + 32 - (bits >> 23))) - polynomial(mantissa, _LOG2)
    size = polynomial(np.float32(math.sqrt(minus_log2)), _QUANTILE)
    size = np.float32(np.nan) if tail < _LEAST_TAIL else size
    return size if leading_bits < 0 else -size


@inlined
def rough_exp(x: np.float32) -> np.float32:
    """Return eˣ for |x| up to 60. NaN passes through."""
    power = x * np.float32(1.4426950408889634)
    rounded = power + _ROUNDER
    scale = single_of_bits(np.int32((bits_of_single(rounded) + 127) << 23))
    return polynomial(power - (rounded - _ROUNDER), _EXP2) * scale
