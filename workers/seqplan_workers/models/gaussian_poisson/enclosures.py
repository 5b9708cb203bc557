"""Sums that enclose a gene's values without drawing them, and the bound on |t| that they give.

Everything here starts from samples × genes of the rough normal z, and of the halvings h of the
uniform u. The exact Poisson mean is μ = s·exp(centre + spread·z), and the exact count X is its
quantile at u = Φ(w). A NaN stands for "unknown": it spreads to the gene's bound, and such a gene
is never ruled out.

Each kind of enclosure fills conditions × runs × (Σ least, Σ most, Σ least²) × genes, where a run
is a few consecutive samples of one class.
"""

import math
from functools import lru_cache

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.machine import fma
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
    uniforms_at,
)

LONGEST_RUN = 32  # so that the table's packed fields cannot overflow

_LEAST_LOG, _MOST_LOG, _ROWS_PER_LOG = -8, 7, 32
_COLUMNS_PER_HALVING = 8
_ROWS = (_MOST_LOG - _LEAST_LOG) * _ROWS_PER_LOG
_COLUMNS = 2 * (int(MOST_HALVINGS * _COLUMNS_PER_HALVING) + 2)
_UNKNOWN_ENTRY = _ROWS * _COLUMNS
_MOST_AT, _SQUARE_AT, _UNKNOWN_AT = 16, 32, 58  # the fields' first bits


@kernel
def sum_values(values: Array, run_starts: Indices, sums: Array) -> None:
    """Enclose latent expression by itself, since |t| ignores centre and spread."""
    for run in range(len(run_starts) - 1):
        total, squares = _zeroed(sums[0, run, 0]), _zeroed(sums[0, run, 2])
        for i in range(run_starts[run], run_starts[run + 1]):
            for j in range(len(total)):
                total[j] += values[i, j]
                squares[j] = fma(values[i, j], values[i, j], squares[j])
        _copy(total, sums[0, run, 1])


@kernel
def sum_proxies(
    z: Array,
    h: Array,
    centre: float,
    spread: float,
    depths: Array,
    run_starts: Indices,
    sums: Array,
) -> None:
    """Enclose deep counts by the proxy μ + √μ·w; `proxy_distance` says how close it is."""
    roots = np.empty((LONGEST_RUN, z.shape[1]), np.float32)
    w = np.empty_like(roots)
    half_centre, half_spread = np.float32(centre / 2), np.float32(spread / 2)
    for run in range(len(run_starts) - 1):
        first, samples = run_starts[run], run_starts[run + 1] - run_starts[run]
        for i in range(samples):
            for j in range(z.shape[1]):
                roots[i, j] = rough_exp(fma(half_spread, z[first + i, j], half_centre))
            for j in range(z.shape[1]):
                w[i, j] = crude_normal(h[first + i, j])
        for condition in range(len(depths)):
            total, squares = _zeroed(sums[condition, run, 0]), _zeroed(sums[condition, run, 2])
            for i in range(samples):
                root_depth = np.float32(math.sqrt(depths[condition, first + i]))
                for j in range(len(total)):
                    root = root_depth * roots[i, j]
                    proxy = root * (root + w[i, j])
                    total[j] += proxy
                    squares[j] = fma(proxy, proxy, squares[j])
            _copy(total, sums[condition, run, 1])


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
def sum_table_entries(
    z: Array,
    h: Array,
    centre: float,
    spread: float,
    depths: Array,
    run_starts: Indices,
    sums: Array,
    table: Array,
) -> None:
    """Enclose shallow counts by looking up their least and most possible values."""
    entries, packed = np.empty(z.shape[1], np.uint32), np.empty(z.shape[1], np.uint64)
    slope = np.float32(spread * _ROWS_PER_LOG)
    for run in range(len(run_starts) - 1):
        for condition in range(len(depths)):
            _zeroed(packed)
            for i in range(run_starts[run], run_starts[run + 1]):
                shift = (centre + math.log(depths[condition, i]) - _LEAST_LOG) * _ROWS_PER_LOG
                for j in range(len(entries)):
                    entries[j] = _entry(fma(slope, z[i, j], np.float32(shift)), h[i, j])
                for j in range(len(entries)):
                    packed[j] += table[entries[j]]
            _unpack(packed, sums[condition, run])


@lru_cache(maxsize=4)
def count_table(log_error: float) -> Array:
    """Return the least and most count in each small box of ln μ × h, packed for adding.

    A count never falls as μ or u rises, so the box's corners give both. The first row reaches
    down to μ = 0.
    """
    logs = _LEAST_LOG + np.arange(_ROWS + 1) / _ROWS_PER_LOG
    halvings = (np.arange(_COLUMNS + 1) - _COLUMNS / 2) / _COLUMNS_PER_HALVING
    least = _quantiles(logs[:-1] - log_error, halvings[:-1] - HALVINGS_ERROR)
    most = _quantiles(logs[1:] + log_error, halvings[1:] + HALVINGS_ERROR)
    least[:_COLUMNS] = 0
    packed = least | most << _MOST_AT | least**2 << _SQUARE_AT
    return np.append(packed, np.uint64(1 << _UNKNOWN_AT))


@kernel
def fill_bounds(sums: Array, runs: Array, sizes: Indices, distances: Floats, bounds: Array) -> None:
    """Fill conditions × sizes × genes with upper bounds on r², the rank order of |t|.

    r is the cosine of the angle between the centred values and the centred labels. Values within
    d of a proxy p turn that angle by at most asin(d/|p|), which adds at most d/|p| to r. Where
    least and most differ, they bound the gap between the class means and |p| directly.
    `runs` is sizes × classes × (first run, end).
    """
    totals = np.empty((2, 3, sums.shape[3]), np.float32)
    for condition in range(len(sums)):
        for size in range(len(sizes)):
            for label in range(2):
                for kind in range(3):
                    total = _zeroed(totals[label, kind])
                    for run in range(runs[size, label, 0], runs[size, label, 1]):
                        for j in range(len(total)):
                            total[j] += sums[condition, run, kind, j]
            _fill_size(totals, sizes[size], distances[condition], bounds[condition, size])


@inlined
def _fill_size(totals: Array, sizes: Indices, distance: Floats, bounds: Array) -> None:
    samples = sizes[0] + sizes[1]
    rounding = 4 * (samples + 16) * 2.0**-24  # of single-precision sums, relative to Σ squares
    per0, per1, per = np.float32(1 / sizes[0]), np.float32(1 / sizes[1]), np.float32(1 / samples)
    scale, kept = np.float32(math.sqrt(sizes[0] * sizes[1] / samples)), np.float32(1 - rounding)
    absolute = np.float32(distance[0] * math.sqrt(samples))
    relative = np.float32(distance[1] + rounding)
    for j in range(len(bounds)):
        up = totals[1, 1, j] * per1 - totals[0, 0, j] * per0
        down = totals[0, 1, j] * per0 - totals[1, 0, j] * per1
        most, squares = totals[0, 1, j] + totals[1, 1, j], totals[0, 2, j] + totals[1, 2, j]
        reach = max(up, down) * scale + absolute + relative * np.float32(math.sqrt(squares))
        length = squares * kept - most * most * per
        usable = (length > 0) & (length < np.float32(np.inf))
        bounds[j] = reach * reach / length if usable else np.float32(np.nan)


@inlined
def _entry(row: np.float32, h: np.float32) -> np.int32:
    known = (row < np.float32(_ROWS)) & (h == h)
    column = fma(h, np.float32(_COLUMNS_PER_HALVING), np.float32(_COLUMNS / 2))
    row = np.floor(row) if row > 0 else np.float32(0)
    entry = fma(row, np.float32(_COLUMNS), np.floor(column))
    return np.int32(entry if known else np.float32(_UNKNOWN_ENTRY))


@inlined
def _unpack(packed: Array, sums: Array) -> None:
    for j in range(len(packed)):
        fields = np.int64(packed[j])
        squares = np.float32(np.int32(fields >> _SQUARE_AT))
        sums[0, j] = np.int32(fields & 0xFFFF)
        sums[1, j] = np.int32((fields >> _MOST_AT) & 0xFFFF)
        sums[2, j] = np.float32(np.nan) if fields >> _UNKNOWN_AT else squares


@inlined
def _zeroed(vector: Array) -> Array:
    for j in range(len(vector)):
        vector[j] = 0
    return vector


@inlined
def _copy(source: Array, target: Array) -> None:
    for j in range(len(source)):
        target[j] = source[j]


def _quantiles(logs: Floats, halvings: Floats) -> Array:
    means = np.repeat(np.exp(logs), len(halvings))
    uniforms = np.tile(uniforms_at(halvings), len(logs))
    counts = np.empty(len(means))
    fill_poisson_quantiles(means, uniforms, normal_quantiles(uniforms), counts)
    return counts.astype(np.uint64)
