"""exp and log for kernels: unlike the C library's, they vectorise and agree between CPUs."""

import math
from typing import Any

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.machine import bits_of_double, double_of_bits, fma

_LN2, _LN2_REST = 0.6931471805599453, 2.3190468138462996e-17
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
_ATANH_SERIES = tuple(2 / power for power in range(21, 0, -2))
_STIRLING_SERIES = (1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
_MANTISSA_BITS = np.uint64(52)
_ONE, _ROOT_HALF, _TWO_TO_52 = np.array([1.0, math.sqrt(0.5), 2.0**52]).view(np.uint64)


@inlined
def polynomial(x: Any, coefficients: tuple[Any, ...]) -> Any:
    """Horner's rule in the precision of x, highest power first."""
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = fma(total, x, coefficient)
    return total


@inlined
def exp(x: float) -> float:
    """Return eˣ to two units in the last place; 0 below -708 and infinity above 709."""
    rounded = fma(x, 1 / _LN2, _ROUNDER)
    twos = rounded - _ROUNDER
    rest = fma(twos, -_LN2_REST, fma(twos, -_LN2, x))
    scale = double_of_bits((bits_of_double(rounded) << _MANTISSA_BITS) + _ONE)
    value = polynomial(rest, _EXP_SERIES) * scale
    value = 0.0 if x < -708.0 else value
    return math.inf if x > 709.0 else value


@inlined
def log(x: float) -> float:
    """Return ln x to three units in the last place, for finite x of at least 2.3e-308."""
    bits = bits_of_double(x)
    exponent = (bits + (_ONE - _ROOT_HALF)) >> _MANTISSA_BITS
    mantissa = double_of_bits(bits - (exponent << _MANTISSA_BITS) + _ONE)  # from √½ to √2
    twos = double_of_bits(exponent | _TWO_TO_52) - (2.0**52 + 1023)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    return fma(twos, _LN2, fma(twos, _LN2_REST, ratio * polynomial(ratio * ratio, _ATANH_SERIES)))


@inlined
def stirling_remainder(x: float) -> float:
    """Return ln Γ(x) - (x - ½) ln x + x - ½ ln 2π, to within 1 / (500 x¹¹)."""
    inverse = 1.0 / x
    return inverse * polynomial(inverse * inverse, _STIRLING_SERIES)


def exps(values: Floats) -> Floats:
    """Return `exp` of each value. Use it, not NumPy's, on the way to a count."""
    return _exps(np.array(values, dtype=np.float64).ravel()).reshape(np.shape(values))


def logs(values: Floats) -> Floats:
    """Return `log` of each positive value. Use it, not NumPy's, on the way to a count."""
    return _logs(np.array(values, dtype=np.float64).ravel()).reshape(np.shape(values))


@kernel
def _exps(values: Floats) -> Floats:
    for i in range(len(values)):
        values[i] = exp(values[i])
    return values


@kernel
def _logs(values: Floats) -> Floats:
    for i in range(len(values)):
        values[i] = log(values[i])
    return values
