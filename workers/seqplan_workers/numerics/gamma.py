"""Exact gamma variates by rejection (Marsaglia and Tsang 2000).

A cell's attempts come from a sequence of its own, so a rejection never shifts another cell.
"""

import math

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.bits import mix, offset, sequence_start, uniform
from seqplan_workers.numerics.elementary import exp, log
from seqplan_workers.numerics.normal import normal_quantile, normal_quantiles

_REJECTED = -1.0


@kernel
def gamma_grid(key: int, samples: Indices, genes: Indices, shapes: Floats) -> Floats:
    """Return samples × genes of unit scale. `shapes` has one row, or one for each sample."""
    grid = np.empty((len(samples), len(genes)))
    cells, uniforms = np.empty(len(genes), np.uint64), np.empty(len(genes))
    for i in range(len(samples)):
        start, row, shape = sequence_start(key, samples[i]), grid[i], shapes[i % len(shapes)]
        for j in range(len(genes)):
            cells[j] = mix(start + offset(genes[j]))
            uniforms[j] = uniform(cells[j] + offset(1))
        normals = normal_quantiles(uniforms)
        for j in range(len(genes)):
            uniforms[j] = uniform(cells[j] + offset(2))
        for j in range(len(genes)):
            row[j] = _attempt(shape[j], normals[j], uniforms[j])
        small_shapes = False
        for j in range(len(genes)):
            small_shapes |= shape[j] < 1.0
            if row[j] == _REJECTED:
                row[j] = _retry(shape[j], cells[j])
        if small_shapes:  # Gamma(a) = Gamma(a + 1) · U^(1/a)
            for j in range(len(genes)):
                uniforms[j] = log(uniform(cells[j])) / shape[j]
            for j in range(len(genes)):
                row[j] *= exp(uniforms[j]) if shape[j] < 1.0 else 1.0
    return grid


@inlined
def _attempt(shape: float, normal: float, u: float) -> float:
    """Propose a Gamma(shape), or a Gamma(shape + 1) for a shape below 1. NaN passes through."""
    d = (shape + 1.0 if shape < 1.0 else shape) - 1 / 3
    root = 1.0 + normal / math.sqrt(9.0 * d)
    cube = root * root * root
    rejected = (root <= 0.0) | (log(u) >= 0.5 * normal * normal + d * (1.0 - cube + log(cube)))
    return _REJECTED if rejected else d * cube


@inlined
def _retry(shape: float, cell: np.uint64) -> float:
    value, position = _REJECTED, 3
    while value == _REJECTED:
        normal = normal_quantile(uniform(cell + offset(position)))
        value = _attempt(shape, normal, uniform(cell + offset(position + 1)))
        position += 2
    return value
