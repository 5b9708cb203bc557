"""Cheap single-precision stand-ins with known errors. They serve bounds, and never give a value.

They start from a uniform's *halvings*: how often ½ must be halved to reach its distance from the
nearer end of (0, 1), with straight lines between whole numbers, and negative below ½. That is a
logarithm which can be read off a float's bits.
"""

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.compiled import inlined
from seqplan_workers.numerics.elementary import polynomial
from seqplan_workers.numerics.machine import bits_of_single, single_of_bits

MOST_HALVINGS = 20.75
NORMAL_REACH = 5.0  # no normal within MOST_HALVINGS is larger
HALVINGS_ERROR = 0.002
CRUDE_NORMAL_ERROR = 0.125
EXP_ERROR = 1.2e-4  # relative


def _singles(*values: float) -> tuple[np.float32, ...]:
    return tuple(map(np.float32, values))


# Minimax fits: the normal over its halvings; 2ˣ on [-½, ½].
_CRUDE_QUANTILE = _singles(0.00080541, -0.03310753, 0.58633989)
_EXP2 = _singles(0.05600512, 0.24263998, 0.6931055, 0.99992451)
_BITS_OF_HALF = int(np.float32(2**31).view(np.int32))
_ROUNDER = np.float32(1.5 * 2**23)


@inlined
def rough_halvings(leading_bits: np.int32) -> np.float32:
    """Return the halvings of any uniform that starts with these 32 bits; NaN past the most."""
    distance = np.float32(np.int32(leading_bits ^ (leading_bits >> 31)))
    size = np.float32(np.int32(_BITS_OF_HALF - bits_of_single(distance))) * np.float32(2.0**-23)
    size = np.float32(np.nan) if size >= np.float32(MOST_HALVINGS) else size
    return size if leading_bits < 0 else -size


def uniforms_at(halvings: Floats) -> Floats:
    """Return the uniforms that have exactly these halvings."""
    whole, fraction = np.divmod(np.abs(halvings), 1)
    distance = 2.0 ** -(whole + 1) * (1 - fraction / 2)
    return np.where(halvings < 0, distance, 1 - distance)


@inlined
def crude_normal(halvings: np.float32) -> np.float32:
    return halvings * polynomial(abs(halvings), _CRUDE_QUANTILE)


@inlined
def rough_exp(x: np.float32) -> np.float32:
    """Return eˣ for |x| up to 60. NaN passes through."""
    power = x * np.float32(1.4426950408889634)
    rounded = power + _ROUNDER
    scale = single_of_bits(np.int32((bits_of_single(rounded) + 127) << 23))
    return polynomial(power - (rounded - _ROUNDER), _EXP2) * scale
