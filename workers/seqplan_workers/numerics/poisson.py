"""The Poisson quantile function: the least k with P(X ≤ k) ≥ u, exactly.

An asymptotic formula with a known error settles nearly every count, and the distribution function
settles the rest (Giles 2016, ACM TOMS algorithm 955).
"""

import math

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.elementary import exp, log, polynomial, stirling_remainder

_UNSETTLED = -1.0
_BLOCK = 512
_FIRST_RECIPROCALS = tuple(1 / k for k in range(1, 9))
_LEAST_ASYMPTOTIC_MEAN = 1.0
_MOST_CHECKED_MEAN = 1e12  # beyond it the formula errs by less than the rounding of u
_MOST_SUMMED_MEAN = 100.0
_MOST_SUMMED_U = 1 - 1e-5  # nearer to 1, a sum from zero has too few digits left
ERROR_BOUND = (1 / 128, 1 / 64, 1 / 32)  # in w², over the mean: a quarter more than Giles needs
_DEVIANCE_SERIES = tuple(2 / power for power in range(19, 1, -2))


@kernel
def fill_poisson_quantiles(means: Floats, uniforms: Floats, normals: Floats, out: Floats) -> None:
    """Fill a vector with counts. `normals` are Φ⁻¹(`uniforms`), which callers can often reuse."""
    for i in range(len(out)):
        out[i] = _asymptotic_quantile(means[i], normals[i])
    # The unsettled cells are gathered, so that the next step vectorises too.
    places, gathered = np.empty(_BLOCK, np.uint64), np.empty((2, _BLOCK))
    for start in range(0, len(out), _BLOCK):
        found = np.uint64(0)
        for place in range(np.uint64(start), np.uint64(min(start + _BLOCK, len(out)))):
            places[found] = place
            found += np.uint64(out[place] == _UNSETTLED)
        for i in range(np.int64(found)):
            gathered[0, i], gathered[1, i] = means[places[i]], uniforms[places[i]]
        for i in range(np.int64(found)):
            gathered[0, i] = _small_quantile(gathered[0, i], gathered[1, i])
        for i in range(np.int64(found)):
            place, count = places[i], gathered[0, i]
            if count == _UNSETTLED:
                count = _any_quantile(means[place], uniforms[place], normals[place])
            out[place] = count


@inlined
def _asymptotic_quantile(mean: float, w: float) -> float:
    """Giles's Q_N2, unless its error bound reaches across a whole number."""
    root, whole, square = math.sqrt(mean), np.floor(mean), w * w
    inverse = 1.0 / root
    skew = (2.0 + square) * (1 / 6 - w * inverse * (1 / 72))
    rest = (mean - whole) + root * w + skew  # apart from `whole`, to keep its digits
    error = polynomial(square, ERROR_BOUND) * (inverse * inverse) + root * 2e-14
    count = whole + np.floor(rest + error)
    settled = (whole + np.floor(rest - error) == count) & (mean >= _LEAST_ASYMPTOTIC_MEAN)
    settled &= (count >= 0.0) & (square < 9.0 + 0.1 * mean)
    if mean <= _MOST_CHECKED_MEAN:
        return count if settled else _UNSETTLED
    return whole + np.floor(rest)


@inlined
def _small_quantile(mean: float, u: float) -> float:
    """Sum the first few terms of the distribution function, with no branch."""
    mass = total = exp(-mean)
    count = 0.0
    for reciprocal in _FIRST_RECIPROCALS:
        count += 1.0 if total < u else 0.0
        mass *= mean * reciprocal
        total += mass
    return count if (total >= u) & (u <= _MOST_SUMMED_U) else _UNSETTLED


@inlined
def _any_quantile(mean: float, u: float, w: float) -> float:
    if mean > _MOST_SUMMED_MEAN or u > _MOST_SUMMED_U:
        return _searched_quantile(mean, u, w)
    mass = total = exp(-mean)
    count = 0.0
    while total < u:
        count += 1.0
        mass *= mean / count
        total += mass
    return count


@inlined
def _searched_quantile(mean: float, u: float, w: float) -> float:
    """Step from a close guess until the distribution function crosses u."""
    if mean < 1e-300:
        return 0.0
    count = max(np.floor(mean + math.sqrt(mean) * w + (2.0 + w * w) / 6), 0.0)
    while not _reaches(count, mean, u):
        count += 1.0
    while count > 0.0 and _reaches(count - 1.0, mean, u):
        count -= 1.0
    return count


@kernel
def _reaches(count: float, mean: float, u: float) -> bool:
    """Whether P(X ≤ count) ≥ u, by summing the smaller tail outwards."""
    lower = count + 1.0 < mean
    k = count if lower else count + 1.0
    term = tail = _mass(k, mean)
    while term > 1e-18 * tail:
        term *= k / mean if lower else mean / (k + 1.0)
        k += -1.0 if lower else 1.0
        tail += term
    return tail >= u if lower else tail <= 1.0 - u


@inlined
def _mass(k: float, mean: float) -> float:
    """P(X = k), in a form that keeps its digits at large means (Loader 2000)."""
    if k < 16.0:
        mass = exp(-mean)
        for factor in range(1, int(k) + 1):
            mass *= mean / factor
        return mass
    ratio = (k - mean) / (k + mean)
    if abs(ratio) < 0.1:
        square = ratio * ratio
        deviance = ratio * (k - mean + k * square * polynomial(square, _DEVIANCE_SERIES))
    else:
        deviance = k * log(k / mean) + mean - k
    return exp(-stirling_remainder(k) - deviance) / math.sqrt(2 * math.pi * k)
