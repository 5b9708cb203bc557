"""Random matrices of any samples × genes.

A cell depends on the key, its sample's number, its gene's number and its own parameter, and on
nothing else: not on the other cells asked for, nor on the CPU. Give each use its own key, from
`derive_key(key, "what it is for")`.
"""

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.bits import mix, offset, sequence_start, uniform, uniform_grid
from seqplan_workers.numerics.flags import find_flagged, new_flags
from seqplan_workers.numerics.gamma import fill_gammas
from seqplan_workers.numerics.normal import normal_quantiles
from seqplan_workers.numerics.poisson import fill_poisson_quantiles
from seqplan_workers.numerics.poisson_bounds import UNPROVED, fill_proved_quantiles, tail_of
from seqplan_workers.numerics.wide import use_widest_vectors

_BLOCK = 512  # cells that stay in the cache, and whose means are often alike


def uniforms(key: int, samples: Indices, genes: Indices) -> Floats:
    """Return uniforms strictly between 0 and 1."""
    return uniform_grid(key, _numbers(samples), _numbers(genes))


def normals(key: int, samples: Indices, genes: Indices) -> Floats:
    """Return standard normals: the quantiles of `uniforms` of the same key."""
    grid = uniforms(key, samples, genes)
    return normal_quantiles(grid.ravel()).reshape(grid.shape)


def gammas(key: int, samples: Indices, genes: Indices, shapes: Floats | float) -> Floats:
    """Return gammas of scale 1. `shapes` are positive, and broadcast to samples × genes."""
    rows = len(samples) if np.ndim(shapes) == 2 else 1
    grid = np.empty((len(samples), len(genes)))  # NumPy's large arrays take fewer page faults
    fill_gammas(grid, key, _numbers(samples), _numbers(genes), _matrix(shapes, rows, len(genes)))
    return grid


def poissons(
    key: int, samples: Indices, genes: Indices, means: Floats | float, depths: Floats | float = 1.0
) -> Floats:
    """Return exact Poisson counts as floats: the quantiles of `uniforms` of the same key.

    `means` are zero or more, and broadcast to samples × genes. The column of `depths` multiplies
    them. It is quickest where neighbouring genes have like means.
    """
    means, depths = _matrix(means, len(samples), len(genes)), _matrix(depths, len(samples), 1)
    counts = np.empty(means.shape)
    _fill_poissons(counts, key, _numbers(samples), _numbers(genes), means, depths)
    return counts


def _numbers(numbers: Indices) -> Indices:
    return np.require(numbers, np.int64, ["C", "W"])


def _matrix(values: Floats | float, rows: int, columns: int) -> Floats:
    """One memory layout, so that each kernel is compiled once."""
    if np.shape(values) != (rows, columns):
        values = np.broadcast_to(values, (rows, columns))
    return np.require(values, np.float64, ["C", "W"])


@kernel
def _fill_poissons(
    counts: Floats, key: int, samples: Indices, genes: Indices, means: Floats, depths: Floats
) -> None:
    """Single precision proves most counts. The others of each sample are then found together."""
    use_widest_vectors()
    rounded, tails = np.empty(_BLOCK, np.float32), np.empty(_BLOCK, np.float32)
    proved, spare = np.empty(_BLOCK, np.float32), np.empty(_BLOCK, np.float32)
    unproved, left = new_flags(len(genes)), np.empty(len(genes), np.int64)
    offsets = np.empty(len(genes), np.uint64)
    for j in range(len(genes)):
        offsets[j] = offset(genes[j])
    for i in range(len(samples)):
        start, depth = sequence_start(key, samples[i]), depths[i, 0]
        for first in range(0, len(genes), _BLOCK):
            block = slice(first, first + _BLOCK)
            steps, own = offsets[block], means[i, block]
            row, flags = counts[i, block], unproved[block]
            for j in range(len(row)):
                row[j] = own[j] * depth  # fetches the counts' memory while the rest is computed
                rounded[j], tails[j] = row[j], tail_of(mix(start + steps[j]))
            fill_proved_quantiles(rounded, tails, proved[: len(row)], spare)
            for j in range(len(row)):
                row[j], flags[j] = proved[j], proved[j] == UNPROVED
        waiting = find_flagged(unproved, len(genes), left)
        _finish(counts[i], left[:waiting], start, genes, means[i], depth)


@inlined
def _finish(
    counts: Floats, places: Indices, start: np.uint64, genes: Indices, means: Floats, depth: float
) -> None:
    cells = np.empty((3, len(places)))
    for j, place in enumerate(places):
        cells[0, j], cells[1, j] = means[place] * depth, uniform(start + offset(genes[place]))
    fill_poisson_quantiles(cells[0], cells[1], normal_quantiles(cells[1]), cells[2])
    for j, place in enumerate(places):
        counts[place] = cells[2, j]
