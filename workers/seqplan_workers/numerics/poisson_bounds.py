"""Poisson quantiles that single precision can prove, which is all but about one in a hundred.

These are the two methods of `poisson.py`, with error bounds that cover the rounding too. A count is
given only if it is the same at both ends of its bound, so it is the exact one.
"""

import math

import numpy as np

from seqplan_workers.arrays import Array
from seqplan_workers.compiled import inlined
from seqplan_workers.numerics.elementary import polynomial
from seqplan_workers.numerics.machine import bits_of_single, fma, single_of_bits
from seqplan_workers.numerics.poisson import ERROR_BOUND

single = np.float32

UNPROVED = single(-1)
LEAST_TAIL = single(0.0015)  # keeps the normal within ±3
NORMAL_ERROR = single(1e-5)  # with room for the rounding of what it is multiplied into
SUM_ERROR = single(1e-5)
_MEAN_ERROR = single(1.2e-7)  # relative: twice its rounding
_MOST_SUMMED_MEAN = single(40)
_FEW_TERMS, _MANY_TERMS = (
    tuple(single(-1 / math.factorial(k)) for k in range(1, terms + 1)) for terms in (5, 12)
)
_FEW_TERMS_REACH, _MANY_TERMS_REACH = single(1.5), single(6)  # means that they nearly always serve
_FEWEST_SERVED = 0.03  # a smaller share of the cells is quicker in double precision
_ERROR_BOUND = tuple(map(single, ERROR_BOUND))
_NEGLIGIBLE = single(1e-20)  # added to each term, since subnormal numbers are very slow
_ROUNDER = single(1.5 * 2**23)
_ROOT_HALF = int(single(math.sqrt(0.5)).view(np.int32))
# Chebyshev fits: log₂(1 + x) / x from √½ - 1 to √2 - 1; Φ⁻¹(u) / (2u - 1) in log₂(4u(1 - u)), from
# -8 to 0; 2ˣ from -½ to ½.
# fmt: off
_LOG2 = tuple(map(single, (
    -0.14275973, 0.23265258, -0.24927182, 0.28728888, -0.36022518, 0.48091671, -0.72135293,
    1.442695,
)))
_QUANTILE = tuple(map(single, (
    -3.9659795e-08, -1.5019699e-06, -2.0621466e-05, -7.2960236e-05, 0.0010455594, 0.0077989988,
    -0.22745053, 1.2533131,
)))
# fmt: on
_EXP2 = tuple(map(single, (0.0013390863, 0.0096760319, 0.055503571, 0.24022107, 0.69314719, 1)))


@inlined
def tail_of(bits: np.uint64) -> np.float32:
    """Return these bits' uniform u, or u - 1 if that is nearer to 0, so both tails keep digits."""
    return single(np.int32(bits >> np.uint64(32))) * single(2.0**-32)


@inlined
def fill_proved_quantiles(means: Array, tails: Array, out: Array, spare: Array) -> None:
    """Fill a vector with counts, or `UNPROVED`. All four are in single precision.

    A method is skipped if few cells need it. Each step has a loop of its own, which runs fastest.
    """
    cells = range(len(out))
    few = _FEWEST_SERVED * len(cells)
    for i in cells:
        out[i] = UNPROVED
    if _above(means, _MANY_TERMS_REACH, cells) > few:
        for i in cells:
            spare[i] = normal_at(tails[i])
        for i in cells:
            out[i] = _asymptotic(means[i], spare[i], tails[i])
    if len(cells) - _above(out, UNPROVED, cells) <= few:
        return
    for i in cells:
        spare[i] = _exp_minus(_MOST_SUMMED_MEAN if means[i] > _MOST_SUMMED_MEAN else means[i])
    if _above(means, _FEW_TERMS_REACH, cells) > few:
        for i in cells:
            spare[i] = _summed(means[i], tails[i], spare[i], _MANY_TERMS)
    else:
        for i in cells:
            spare[i] = _summed(means[i], tails[i], spare[i], _FEW_TERMS)
    for i in cells:
        out[i] = max(out[i], spare[i])


@inlined
def _above(values: Array, limit: np.float32, cells: range) -> np.int32:
    count = np.int32(0)
    for i in cells:
        count = np.int32(count + (values[i] > limit))
    return count


@inlined
def normal_at(tail: np.float32) -> np.float32:
    size = abs(tail)
    bits = bits_of_single(single(4) * size * (single(1) - size))
    twos = np.int32(np.int32(bits - _ROOT_HALF) >> 23)
    rest = single_of_bits(np.int32(bits - (twos << 23))) - single(1)
    log2 = fma(rest, polynomial(rest, _LOG2), single(twos))
    return polynomial(log2, _QUANTILE) * np.copysign(single(1) - single(2) * size, -tail)


@inlined
def _asymptotic(mean: np.float32, w: np.float32, tail: np.float32) -> np.float32:
    root, whole, square = single(math.sqrt(mean)), np.floor(mean), w * w
    inverse = single(1) / root
    skew = (single(2) + square) * (single(1 / 6) - w * inverse * single(1 / 72))
    rest = (mean - whole) + root * w + skew
    error = polynomial(square, _ERROR_BOUND) * (inverse * inverse)
    error += root * NORMAL_ERROR + mean * _MEAN_ERROR
    steps = np.floor(rest + error)
    proved = (np.floor(rest - error) == steps) & (mean >= single(1)) & (steps >= -whole)
    return whole + steps if proved & (abs(tail) > LEAST_TAIL) else UNPROVED


@inlined
def _summed(
    mean: np.float32, tail: np.float32, power: np.float32, terms: tuple[np.float32, ...]
) -> np.float32:
    """Take P(X = k) = e^-mean · meanᵏ / k! from u in turn. `power` starts as e^-mean."""
    rest, count = tail + single(tail < 0) - power, single(0)
    nearest = abs(rest)
    for minus_inverse_factorial in terms:
        count += single(1) if rest > single(0) else single(0)
        power = fma(power, mean, _NEGLIGIBLE)
        rest = fma(power, minus_inverse_factorial, rest)
        nearest = nearest if nearest < abs(rest) else abs(rest)
    proved = (rest < single(0)) & (nearest > SUM_ERROR) & (mean <= _MOST_SUMMED_MEAN)
    return count if proved else UNPROVED


@inlined
def _exp_minus(x: np.float32) -> np.float32:
    power = x * single(-1 / math.log(2))
    rounded = power + _ROUNDER
    scale = single_of_bits(np.int32((bits_of_single(rounded) + 127) << 23))
    return polynomial(power - (rounded - _ROUNDER), _EXP2) * scale
