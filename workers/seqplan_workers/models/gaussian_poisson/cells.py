"""From random bits to a cell's value. Matrices here are genes × samples."""

from enum import IntEnum

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.models.gaussian_poisson.quick_normals import quick_normal
from seqplan_workers.numerics.bits import mix, offset, uniform, uniform_grid, uniform_of_bits
from seqplan_workers.numerics.elementary import exp
from seqplan_workers.numerics.machine import fma
from seqplan_workers.numerics.normal import normal_quantiles
from seqplan_workers.numerics.poisson import fill_poisson_quantiles
from seqplan_workers.numerics.wide import use_widest_vectors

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
    """Fill the first three planes, from row `first` on.

    `starts` holds sequences × samples. The first gives the leading 32 bits of both of a
    cell's uniforms, so that `rough_cell_draws` can do without the second.
    """
    use_widest_vectors()
    for row in range(first, first + len(genes)):
        position = offset(genes[row - first])
        own, reads = planes[Plane.OWN.value, row], planes[Plane.READ_UNIFORM.value, row]
        for i in range(len(own)):
            leading, trailing = mix(starts[0, i] + position), mix(starts[1, i] + position)
            own[i] = uniform_of_bits((leading & _UPPER_HALF) | (trailing >> _HALF))
            reads[i] = uniform_of_bits((leading << _HALF) | (trailing & ~_UPPER_HALF))
    rows = slice(first, first + len(genes))
    own, reads = planes[Plane.OWN.value, rows].ravel(), planes[Plane.READ_UNIFORM.value, rows]
    _copy(normal_quantiles(own), own)
    _copy(normal_quantiles(reads.ravel()), planes[Plane.READ_NORMAL.value, rows].ravel())


@kernel
def fill_marker_draws(
    block_key: int, numbers: Indices, markers: Indices, genes: Indices, planes: Floats, first: int
) -> None:
    """Fill the last two planes for the markers among the genes, and zero them for the others.

    `markers` is `Population.marker_table`. The samples of class 1 have the odd numbers, and take
    turns in the subclasses.
    """
    block, normals = -1, np.empty(0)
    for row in range(first, first + len(genes)):
        shared, high = planes[Plane.SHARED.value, row], planes[Plane.HIGH.value, row]
        gene = genes[row - first]
        if gene >= len(markers):
            shared[:], high[:] = 0.0, 0.0
            continue
        if markers[gene, 0] != block:
            block = markers[gene, 0]
            normals = normal_quantiles(uniform_grid(block_key, markers[gene, :1], numbers)[0])
        _copy(normals, shared)
        turn, turns = markers[gene, 1], markers[gene, 2]
        for i in range(len(high)):
            pair = np.float64(np.int32(numbers[i] >> 1))  # floats divide in vectors
            high[i] = (numbers[i] & 1) & (pair - np.floor(pair / turns) * turns == turn)


@inlined
def _copy(source: Floats, target: Floats) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@kernel
def rough_cell_draws(starts: Array, first_gene: int, genes: int) -> tuple[Array, Array]:
    """Return rough OWN, and READ_UNIFORM's leading 32 bits, as samples × consecutive genes.

    Two genes' halves are swapped between their words, which is quicker than splitting each word.
    So the second matrix has a spare column after an odd number of genes.
    """
    use_widest_vectors()
    pairs = (genes + 1) // 2
    own = np.empty((len(starts), genes), np.float32)
    reads = np.empty((len(starts), pairs), np.uint64)
    offsets, uppers = np.empty(pairs, np.uint64), np.empty(pairs, np.uint64)
    for j in range(pairs):
        offsets[j] = offset(first_gene + 2 * j)
    own_bits = uppers.view(np.int32)
    for i in range(len(starts)):
        even_start, odd_start = starts[i], starts[i] + offset(1)
        for j in range(pairs):
            even, odd = mix(even_start + offsets[j]), mix(odd_start + offsets[j])
            uppers[j] = (even >> _HALF) | (odd & _UPPER_HALF)
            reads[i, j] = (even & ~_UPPER_HALF) | (odd << _HALF)
        for j in range(genes):
            own[i, j] = quick_normal(own_bits[j])
    return own, reads.view(np.int32)


@kernel
def mixture_draws(share_key: int, starts: Array, genes: Indices) -> Array:
    """Return, as samples × genes, where high-variance genes are at their high level."""
    use_widest_vectors()
    low_shares = uniform_grid(share_key, np.zeros(1, np.int64), genes)[0]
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
def measure_all(
    planes: Floats, is_marker: Array, levels: Floats, depths: Floats, out: Floats
) -> None:
    """`measure` the first rows of `planes`. `levels` is for non-markers, and then for markers."""
    for row in range(len(out)):
        measure(planes, row, levels[np.int64(is_marker[row])], depths, out[row])


@kernel
def measure(planes: Floats, row: int, level: Floats, depths: Floats, out: Floats) -> None:
    """Fill `out` with the counts of one row of `planes`; with no depths, with log expression.

    `level` is (low, high) × `Level`.
    """
    use_widest_vectors()
    means = np.empty(len(out)) if len(depths) else out
    _fill_log_expression(planes, row, level, means)
    if len(depths):
        for i in range(len(means)):
            means[i] = depths[i] * exp(means[i])
        uniforms = planes[Plane.READ_UNIFORM.value, row]
        fill_poisson_quantiles(means, uniforms, planes[Plane.READ_NORMAL.value, row], out)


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
