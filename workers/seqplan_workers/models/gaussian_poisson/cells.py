"""From random bits to a cell's value. Matrices here are genes × samples."""

from enum import IntEnum

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.bits import mix, offset, uniform, uniform_of_bits
from seqplan_workers.numerics.elementary import exp
from seqplan_workers.numerics.machine import fma
from seqplan_workers.numerics.normal import normal_quantiles
from seqplan_workers.numerics.poisson import fill_poisson_quantiles
from seqplan_workers.numerics.rough import rough_halvings, rough_normal

_HALF = np.uint64(32)
_UPPER_HALF = np.uint64(0xFFFFFFFF00000000)


class Plane(IntEnum):
    """A cell's random ingredients, which no condition changes."""

    OWN = 0  # the gene's normal
    READ_UNIFORM = 1  # the count is this quantile of its Poisson distribution
    READ_NORMAL = 2  # Φ⁻¹ of it
    SHARED = 3  # the block's normal; 0 for a non-marker
    HIGH = 4  # 1 where the gene is at its high level, else 0


@kernel
def fill_cell_draws(starts: Array, genes: Indices, planes: Floats, first: int) -> None:
    """Fill the first three planes, from row `first` on, and zero the others.

    `starts` holds sequences × samples. The first gives the leading 32 bits of both of a
    cell's uniforms, so that `rough_cell_draws` can do without the second.
    """
    samples = starts.shape[1]
    for row in range(first, first + len(genes)):
        position = offset(genes[row - first])
        own, reads = planes[Plane.OWN.value, row], planes[Plane.READ_UNIFORM.value, row]
        for i in range(samples):
            leading, trailing = mix(starts[0, i] + position), mix(starts[1, i] + position)
            own[i] = uniform_of_bits((leading & _UPPER_HALF) | (trailing >> _HALF))
            reads[i] = uniform_of_bits((leading << _HALF) | (trailing & ~_UPPER_HALF))
    rows = slice(first, first + len(genes))
    own = planes[Plane.OWN.value, rows].ravel()
    read_normals = planes[Plane.READ_NORMAL.value, rows].ravel()
    shared, high = planes[Plane.SHARED.value, rows].ravel(), planes[Plane.HIGH.value, rows].ravel()
    own_quantiles = normal_quantiles(own)
    read_quantiles = normal_quantiles(planes[Plane.READ_UNIFORM.value, rows].ravel())
    for i in range(len(own)):
        own[i], read_normals[i], shared[i], high[i] = own_quantiles[i], read_quantiles[i], 0.0, 0.0


@kernel
def rough_cell_draws(starts: Array, first_gene: int, genes: int) -> tuple[Array, Array]:
    """Return rough OWN, and READ_UNIFORM's halvings, as samples × consecutive genes."""
    own = np.empty((len(starts), genes), np.float32)
    reads = np.empty((len(starts), genes), np.float32)
    upper, lower = np.empty(genes, np.int32), np.empty(genes, np.int32)
    for i in range(len(starts)):
        start = starts[i] + offset(first_gene)
        for j in range(genes):
            leading = mix(start + offset(j))
            upper[j], lower[j] = np.int32(leading >> _HALF), np.int32(leading)
        for j in range(genes):
            own[i, j], reads[i, j] = rough_halvings(upper[j]), rough_halvings(lower[j])
        for j in range(genes):
            own[i, j] = rough_normal(own[i, j])
    return own, reads


@kernel
def mixture_draws(starts: Array, genes: Indices, low_shares: Floats) -> Array:
    """Return, as samples × genes, where high-variance genes are at their high level."""
    is_high = np.empty((len(starts), len(genes)), np.bool_)
    offsets = np.empty(len(genes), np.uint64)
    for j in range(len(genes)):
        offsets[j] = offset(genes[j])
    for i in range(len(starts)):
        start = starts[i]
        for j in range(len(genes)):
            is_high[i, j] = uniform(start + offsets[j]) > low_shares[j]
    return is_high


@kernel
def rough_mixture(own: Array, is_high: Array, low_sd: float, rise: float, high_sd: float) -> Array:
    """Return the log expression of high-variance genes, less the low mean."""
    values = np.empty_like(own)
    for i in range(own.shape[0]):
        for j in range(own.shape[1]):
            if_high = fma(np.float32(high_sd), own[i, j], np.float32(rise))
            values[i, j] = if_high if is_high[i, j] else np.float32(low_sd) * own[i, j]
    return values


@kernel
def measure(
    planes: Floats, rows: Indices, is_marker: Array, levels: Floats, depths: Floats, out: Floats
) -> None:
    """Fill `out` with the counts of these rows of `planes`; with no depths, with log expression.

    `levels` is (non-marker, marker) × (low, high) × `Level`.
    """
    means = np.empty(out.shape[1])
    for j in range(len(rows)):
        row, level = rows[j], levels[np.int64(is_marker[j])]
        if len(depths) == 0:
            _fill_log_expression(planes, row, level, out[j])
            continue
        _fill_log_expression(planes, row, level, means)
        for i in range(len(means)):
            means[i] = depths[i] * exp(means[i])
        uniforms, normals = (
            planes[Plane.READ_UNIFORM.value, row],
            planes[Plane.READ_NORMAL.value, row],
        )
        fill_poisson_quantiles(means, uniforms, normals, out[j])


@inlined
def _fill_log_expression(planes: Floats, row: int, level: Floats, out: Floats) -> None:
    own, shared = planes[Plane.OWN.value, row], planes[Plane.SHARED.value, row]
    is_high = planes[Plane.HIGH.value, row]
    low = level[0, 0], level[0, 1], level[0, 2]
    high = level[1, 0], level[1, 1], level[1, 2]
    for i in range(len(out)):
        if_low = fma(low[2], own[i], fma(low[1], shared[i], low[0]))
        if_high = fma(high[2], own[i], fma(high[1], shared[i], high[0]))
        out[i] = if_high if is_high[i] else if_low
