"""Sums that enclose a gene's values without drawing them.

Everything here starts from samples × genes of the rough normal z, and of the leading bits of the
uniform u. The exact Poisson mean is μ = s·exp(centre + spread·z), and a sample's shift is
centre + ln s. The exact count X is μ's quantile at u = Φ(w). A NaN stands for "unknown": it spreads
to the gene's bound, and such a gene is never ruled out.

Each kind of enclosure gives runs × three sums × genes, where a run is a few consecutive samples of
one class.
"""

import math
from functools import lru_cache

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.models.gaussian_poisson.quick_normals import most_square
from seqplan_workers.numerics.elementary import polynomial
from seqplan_workers.numerics.machine import bits_of_single, fma, single_of_bits
from seqplan_workers.numerics.normal import normal_quantiles
from seqplan_workers.numerics.poisson import fill_poisson_quantiles
from seqplan_workers.numerics.rough import (
    CRUDE_NORMAL_ERROR,
    EXP_ERROR,
    HALVINGS_ERROR,
    MOST_HALVINGS,
    NORMAL_REACH,
    crude_normal,
    rough_exp,
    rough_halvings,
    uniforms_at,
)
from seqplan_workers.numerics.wide import use_widest_vectors

LONGEST_RUN = 32  # so that the table's packed fields cannot overflow

_LEAST_POWER = np.float32(-80)  # of 2; such a mean is as good as 0
_EXP2 = tuple(map(np.float32, (0.23842894, 0.70344801, 1.00044314)))  # minimax on [-½, ½]
_EXP2_ERROR = 0.0018  # relative
_ROUNDER = np.float32(1.5 * 2**23 + 127)  # adding it leaves a float's exponent in the low bits

_LEAST_LOG, _MOST_LOG, _ROWS_PER_LOG = -8, 7, 32
_COLUMNS_PER_HALVING = 8
_ROWS = (_MOST_LOG - _LEAST_LOG) * _ROWS_PER_LOG
_COLUMNS = 2 * (int(MOST_HALVINGS * _COLUMNS_PER_HALVING) + 2)
_UNKNOWN_ENTRY = _ROWS * _COLUMNS
_EMPTY_ENTRY = _UNKNOWN_ENTRY + 1
_MOST_AT, _SQUARE_AT, _UNKNOWN_AT = 16, 32, 58  # the fields' first bits


@kernel
def sum_values(values: Array, run_starts: Indices) -> Array:
    """Return Σv, Σv² and no noise: latent expression's |t| ignores its centre and spread."""
    sums = np.zeros((len(run_starts) - 1, 3, values.shape[1]), np.float32)
    for run in range(len(sums)):
        total, squares = sums[run, 0], sums[run, 1]
        for i in range(run_starts[run], run_starts[run + 1]):
            for j in range(len(total)):
                total[j] += values[i, j]
                squares[j] = fma(values[i, j], values[i, j], squares[j])
    return sums


@kernel
def sum_proxies(
    z: Array, reads: Array, centre: float, spread: float, depths: Floats, run_starts: Indices
) -> Array:
    """Enclose counts by the proxy p = μ + √μ·w: return Σp, Σp² and no noise, for each depth."""
    use_widest_vectors()
    sums = np.zeros((len(depths), len(run_starts) - 1, 3, z.shape[1]), np.float32)
    roots, w = np.empty(z.shape[1], np.float32), np.empty(z.shape[1], np.float32)
    half_centre, half_spread = np.float32(centre / 2), np.float32(spread / 2)
    for run in range(len(run_starts) - 1):
        for i in range(run_starts[run], run_starts[run + 1]):
            for j in range(len(roots)):
                roots[j] = rough_exp(fma(half_spread, z[i, j], half_centre))
            for j in range(len(roots)):
                w[j] = crude_normal(rough_halvings(reads[i, j]))
            for condition in range(len(depths)):
                total, squares = sums[condition, run, 0], sums[condition, run, 1]
                root_depth = np.float32(math.sqrt(depths[condition, i]))
                for j in range(len(total)):
                    root = root_depth * roots[j]
                    proxy = root * (root + w[j])
                    total[j] += proxy
                    squares[j] = fma(proxy, proxy, squares[j])
    return sums


def proxy_distance(log_error: float, typical_mean: float) -> tuple[float, float]:
    """Return a and b such that each count, less a constant, is within a + b·|p| of its proxy p.

    The signed root of the deviance puts X within 1 of a value between μ + √μ·w and (√μ + w/2)²
    (Short 2013), so X - (μ + √μ·w) lies between -1 and 1 + w²/4. The rough μ and w move the proxy
    by at most e·μ + f·√μ. Lastly √μ ≤ reach + √|p|, and √|p| ≤ (c + |p|/c)/2 for any c.
    """
    reach = NORMAL_REACH + CRUDE_NORMAL_ERROR
    e = math.expm1(log_error + 3 * EXP_ERROR)
    f = CRUDE_NORMAL_ERROR + e * NORMAL_REACH / 2 + e * reach  # the last from μ ≤ |p| + reach·√μ
    c = math.sqrt(max(typical_mean, 1.0))
    return 1 + NORMAL_REACH**2 / 8 + f * (reach + c / 2), e + f / (2 * c)


@kernel
def sum_means(z: Array, reads: Array, shifts: Floats, spread: float, run_starts: Indices) -> Array:
    """Enclose very deep counts by their rough means m: return Σm, Σm² and the noise Σw²(m + w²)."""
    use_widest_vectors()
    sums = np.zeros((len(run_starts) - 1, 3, z.shape[1]), np.float32)
    for run in range(len(sums)):
        total, squares, noise = sums[run, 0], sums[run, 1], sums[run, 2]
        for i in range(run_starts[run], run_starts[run + 1]):
            slope, shift = np.float32(spread / math.log(2)), np.float32(shifts[i] / math.log(2))
            for j in range(len(total)):
                mean = _two_to_the(fma(slope, z[i, j], shift))
                square = most_square(reads[i, j])
                total[j] += mean
                squares[j] = fma(mean, mean, squares[j])
                noise[j] = fma(square, mean + square, noise[j])
    return sums


@inlined
def _two_to_the(power: np.float32) -> np.float32:
    """Cruder than `rough_exp`, which matters little beside the error of z. NaN passes through."""
    power = _LEAST_POWER if power < _LEAST_POWER else power
    rounded = power + _ROUNDER
    scale = single_of_bits(np.int32(bits_of_single(rounded) << 23))
    return polynomial(power - (rounded - _ROUNDER), _EXP2) * scale


def distance_from_means(log_error: float, times: float) -> tuple[float, float, float]:
    """Return a, b and c such that counts `times` ≥ 1 as deep as `sum_means` took, once divided by
    that, lie within a·√n + b·√Σm² + c·√noise of the vector m.

    As for the proxy, |X - μ| ≤ 1 + |w|(√μ + |w|/4), and (√μ + |w|/4)² ≤ 17/16 (μ + w²).
    """
    relative = math.expm1(log_error + _EXP2_ERROR)
    return 1.001 / times, relative, math.sqrt(17 / 16 * (1 + relative) / times)


@kernel
def table_columns(reads: Array) -> Array:
    """Return each cell's column of the table."""
    columns = np.empty(reads.shape, np.float32)
    slope, middle = np.float32(_COLUMNS_PER_HALVING), np.float32(_COLUMNS / 2)
    for i in range(reads.shape[0]):
        for j in range(reads.shape[1]):
            columns[i, j] = np.floor(fma(rough_halvings(reads[i, j]), slope, middle))
    return columns


@kernel
def sum_table_entries(
    z: Array, columns: Array, shifts: Floats, spread: float, run_starts: Indices, table: Array
) -> Array:
    """Enclose shallow counts by looking them up: return Σ least, Σ least² and Σ most."""
    genes, slope = z.shape[1], np.float32(spread * _ROWS_PER_LOG)
    sums = np.empty((len(run_starts) - 1, 3, genes), np.float32)
    entries = np.empty((4, genes), np.uint32)  # four samples at once, to store fewer sums
    for run in range(len(sums)):
        packed, end = np.zeros(genes, np.uint64), run_starts[run + 1]
        for first in range(run_starts[run], end, 4):
            for i in range(first, min(first + 4, end)):
                shift, own = (
                    np.float32((shifts[i] - _LEAST_LOG) * _ROWS_PER_LOG),
                    entries[i - first],
                )
                for j in range(genes):
                    own[j] = _entry(fma(slope, z[i, j], shift), columns[i, j])
            entries[end - first :] = _EMPTY_ENTRY
            a, b, c, d = entries[0], entries[1], entries[2], entries[3]
            for j in range(genes):
                packed[j] += (table[a[j]] + table[b[j]]) + (table[c[j]] + table[d[j]])
        _unpack(packed, sums[run])
    return sums


@lru_cache(maxsize=4)
def count_table(log_error: float) -> Array:
    """Return the least and most count in each small box of ln μ × u, packed for adding.

    A count never falls as μ or u rises, so the box's corners give both. The first row reaches
    down to μ = 0.
    """
    logs = _LEAST_LOG + np.arange(_ROWS + 1) / _ROWS_PER_LOG
    halvings = (np.arange(_COLUMNS + 1) - _COLUMNS / 2) / _COLUMNS_PER_HALVING
    least = _quantiles(logs[:-1] - log_error, halvings[:-1] - HALVINGS_ERROR)
    most = _quantiles(logs[1:] + log_error, halvings[1:] + HALVINGS_ERROR)
    least[:_COLUMNS] = 0
    packed = least | most << _MOST_AT | least**2 << _SQUARE_AT
    return np.append(packed, np.array([1 << _UNKNOWN_AT, 0], np.uint64))


@inlined
def _entry(row: np.float32, column: np.float32) -> np.int32:
    row = np.float32(0) if row < np.float32(0) else row
    entry = fma(np.floor(row), np.float32(_COLUMNS), column)
    return np.int32(entry if entry < np.float32(_UNKNOWN_ENTRY) else np.float32(_UNKNOWN_ENTRY))


@inlined
def _unpack(packed: Array, sums: Array) -> None:
    for j in range(len(packed)):
        fields = np.int64(packed[j])
        squares = np.float32(np.int32(fields >> _SQUARE_AT))
        sums[0, j] = np.int32(fields & 0xFFFF)
        sums[2, j] = np.int32((fields >> _MOST_AT) & 0xFFFF)
        sums[1, j] = np.float32(np.nan) if fields >> _UNKNOWN_AT else squares


def _quantiles(logs: Floats, halvings: Floats) -> Array:
    means = np.repeat(np.exp(logs), len(halvings))
    uniforms = np.tile(uniforms_at(halvings), len(logs))
    counts = np.empty(len(means))
    fill_poisson_quantiles(means, uniforms, normal_quantiles(uniforms), counts)
    return counts.astype(np.uint64)
