"""Exact gamma variates by rejection (Marsaglia and Tsang 2000).

A cell's attempts come from a sequence of its own, so a rejection never shifts another cell.
"""

import math

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.bits import mix, offset, sequence_start, uniform
from seqplan_workers.numerics.elementary import exp, log
from seqplan_workers.numerics.flags import find_flagged, new_flags
from seqplan_workers.numerics.normal import normal_quantile, normal_quantiles
from seqplan_workers.numerics.wide import use_widest_vectors

_REJECTED = -1.0
_ROUNDING = 1e-5  # more than that of the exact test, up to a shape of 1e16


@kernel
def fill_gammas(grid: Floats, key: int, samples: Indices, genes: Indices, shapes: Floats) -> None:
    """Fill samples × genes, at unit scale. `shapes` has one row, or one for each sample."""
    use_widest_vectors()
    cells, uniforms = np.empty(len(genes), np.uint64), np.empty(len(genes))
    doubtful, places = new_flags(len(genes)), np.empty(len(genes), np.int64)
    divisors, small_shapes = np.empty(len(genes)), False
    for i in range(len(samples)):
        start, row, shape = sequence_start(key, samples[i]), grid[i], shapes[i % len(shapes)]
        if i < len(shapes):
            for j in range(len(genes)):
                divisors[j] = math.sqrt(9.0 * _cubes_factor(shape[j]))
                small_shapes |= shape[j] < 1.0
        for j in range(len(genes)):
            cells[j] = mix(start + offset(genes[j]))
            uniforms[j] = uniform(cells[j] + offset(1))
        normals = normal_quantiles(uniforms)
        for j in range(len(genes)):
            row[j] = _squeezed(shape[j], divisors[j], normals[j], uniform(cells[j] + offset(2)))
            doubtful[j] = row[j] == _REJECTED
        for j in places[: find_flagged(doubtful, len(genes), places)]:
            row[j] = _first_accepted(shape[j], cells[j])
        if small_shapes:  # Gamma(a) = Gamma(a + 1) · U^(1/a)
            for j in range(len(genes)):
                uniforms[j] = log(uniform(cells[j])) / shape[j]
            for j in range(len(genes)):
                row[j] *= exp(uniforms[j]) if shape[j] < 1.0 else 1.0


@inlined
def _cubes_factor(shape: float) -> float:
    """The d of a proposal d·r³ for Gamma(shape), or for Gamma(shape + 1) if that is below 1."""
    return (shape + 1.0 if shape < 1.0 else shape) - 1 / 3


@inlined
def _squeezed(shape: float, divisor: float, normal: float, u: float) -> float:
    """Accept, without logarithms, nearly all that `_attempt` accepts, and nothing else.

    There, ln u is at most u - 1, and by Taylor's series the other side is at least
    -normal⁴ / (108 d min(r, 1)).
    """
    d, root = _cubes_factor(shape), 1.0 + normal / divisor
    room, square = 1.0 - u - _ROUNDING, normal * normal
    accepted = (root > 0.0) & (room * 108.0 * d * min(root, 1.0) > square * square)
    return d * (root * root * root) if accepted else _REJECTED


@inlined
def _attempt(shape: float, normal: float, u: float) -> float:
    """NaN passes through."""
    d = _cubes_factor(shape)
    root = 1.0 + normal / math.sqrt(9.0 * d)
    cube = root * root * root
    rejected = (root <= 0.0) | (log(u) >= 0.5 * normal * normal + d * (1.0 - cube + log(cube)))
    return _REJECTED if rejected else d * cube


@inlined
def _first_accepted(shape: float, cell: np.uint64) -> float:
    value, position = _REJECTED, 1
    while value == _REJECTED:
        normal = normal_quantile(uniform(cell + offset(position)))
        value = _attempt(shape, normal, uniform(cell + offset(position + 1)))
        position += 2
    return value
