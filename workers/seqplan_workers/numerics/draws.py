"""Random matrices of any samples × genes.

A cell depends on the key, its sample's number, its gene's number and its own parameter, and on
nothing else: not on the other cells asked for, nor on the CPU. Give each use its own key, from
`derive_key(key, "what it is for")`.
"""

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.compiled import kernel
from seqplan_workers.numerics.bits import uniform_grid
from seqplan_workers.numerics.gamma import gamma_grid
from seqplan_workers.numerics.normal import normal_quantiles
from seqplan_workers.numerics.poisson import fill_poisson_quantiles

_CELLS_IN_CACHE = 8192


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
    return gamma_grid(key, _numbers(samples), _numbers(genes), _matrix(shapes, rows, len(genes)))


def poissons(key: int, samples: Indices, genes: Indices, means: Floats | float) -> Floats:
    """Return exact Poisson counts as floats: the quantiles of `uniforms` of the same key.

    `means` are zero or more, and broadcast to samples × genes.
    """
    means = _matrix(means, len(samples), len(genes))
    return _poisson_grid(key, _numbers(samples), _numbers(genes), means)


def _numbers(numbers: Indices) -> Indices:
    return np.require(numbers, np.int64, ["C", "W"])


def _matrix(values: Floats | float, rows: int, columns: int) -> Floats:
    """One memory layout, so that each kernel is compiled once."""
    if np.shape(values) != (rows, columns):
        values = np.broadcast_to(values, (rows, columns))
    return np.require(values, np.float64, ["C", "W"])


@kernel
def _poisson_grid(key: int, samples: Indices, genes: Indices, means: Floats) -> Floats:
    counts = np.empty(means.shape)
    step = max(_CELLS_IN_CACHE // max(len(genes), 1), 1)
    for start in range(0, len(samples), step):
        rows = slice(start, start + step)
        u = uniform_grid(key, samples[rows], genes).ravel()
        fill_poisson_quantiles(means[rows].ravel(), u, normal_quantiles(u), counts[rows].ravel())
    return counts
