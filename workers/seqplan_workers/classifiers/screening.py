"""A quick single-precision pass over new samples, for k-NN and the RBF SVM.

Each pass bounds its own rounding error. It answers DOUBTFUL wherever the error could change the
answer, and the caller works those few samples out in double precision.

The bound: with u = 2⁻²⁴ and p genes, rounding the inputs and summing |a|² + |x|² - 2 a·x errs by
under (2p + 8) u (|a| + |x|)² (Higham, Accuracy and Stability of Numerical Algorithms, 3.1). As
|a| ≤ |x| + √d, a squared distance d is off by under (2p + 8) u (8 |x|² + 2 d).
"""

from typing import Any

import numpy as np

from seqplan_workers.arrays import Array, Floats, Labels, Mask
from seqplan_workers.classifiers.simd import (
    LANES,
    WHOLE,
    add,
    halve,
    larger,
    load,
    multiply_add,
    repeat,
    smaller,
    store,
    subtract,
)
from seqplan_workers.compiled import inlined, kernel

DOUBTFUL = -1
MOST_GENES = 256  # beyond this a tile leaves the cache, and the bound leaves too many in doubt

_UNIT = 2.0**-24
_FAR = 1e30  # the distance of padding
_TINY = 1e-25  # covers underflow, and kernel values cut off at 2⁻¹⁰⁰
_HALVING = (0.99999926114, -0.69312180567, 0.24024745163, -0.05591793622, 0.00957011661)
_HALVING_ERROR = 4e-6  # relative error of that minimax polynomial for 2⁻ˣ on [-½, ½], as rounded


@kernel
def _reference_rows(known: Floats, wanted: Mask, scale: float) -> Array:
    """Lay out the wanted samples of a genes × samples table as rows (-2a, |a|²), in pairs."""
    genes, samples = known.shape
    count = 0
    for sample in range(samples):
        count += wanted[sample]
    rows = np.zeros((count + count % 2, genes + 1), np.float32)
    row = 0
    for sample in range(samples):
        if wanted[sample]:
            norm = 0.0
            for gene in range(genes):
                value = scale * known[gene, sample]
                rows[row, gene] = -2 * value
                norm += value * value
            rows[row, genes] = norm
            row += 1
    if count % 2:
        rows[count, genes] = _FAR
    return rows


@inlined
def _fill_tile(tile: Array, new: Floats, start: int, scale: float) -> None:
    """Copy up to LANES new samples to the tile, with their squared norms as its last row."""
    genes, samples = new.shape
    first = np.uint64(start)  # unsigned indices need no check for wrapping, so the copy vectorises
    for gene in range(genes):
        if start + LANES <= samples:
            for lane in range(LANES):
                tile[gene, lane] = scale * new[gene, first + np.uint64(lane)]
        else:
            for lane in range(samples - start):
                tile[gene, lane] = scale * new[gene, start + lane]
    norms = repeat(0.0)
    for gene in range(genes):
        norms = multiply_add(load(tile, gene), load(tile, gene), norms)
    store(tile, genes, norms)


@inlined
def _two_distances(tile: Array, rows: Array, row: int) -> tuple[Any, Any]:
    """Return the tile's squared distances from two rows; two keep every multiplier busy."""
    genes = len(tile) - 1
    here, below, last = np.uint64(row), np.uint64(row + 1), np.uint64(genes)
    first = add(load(tile, genes), repeat(rows[here, last]))
    second = add(load(tile, genes), repeat(rows[below, last]))
    for gene in range(genes):
        values = load(tile, gene)
        first = multiply_add(values, repeat(rows[here, gene]), first)
        second = multiply_add(values, repeat(rows[below, gene]), second)
    return first, second


@inlined
def _find_nearest(nearest: Array, tile: Array, rows: Array) -> None:
    """Fill `nearest` with each lane's smallest distances from the rows, in rising order."""
    for place in range(len(nearest)):
        store(nearest, place, repeat(_FAR))
    for pair in range(len(rows) // 2):
        first, second = _two_distances(tile, rows, 2 * pair)
        for place in range(len(nearest)):
            held = load(nearest, place)
            held, first = smaller(held, first), larger(held, first)
            held, second = smaller(held, second), larger(held, second)
            store(nearest, place, held)


@inlined
def _merge_others(others: Array, nearest: Array, label: int) -> None:
    """Fill `others` with each lane's smallest distances from all the other classes."""
    for place in range(len(others)):
        store(others, place, load(nearest[0], place))
    for other in range(1, len(nearest)):
        for rank in range(len(others) if other != label else 0):
            distance = load(nearest[other], rank)
            for place in range(rank, len(others)):
                held = load(others, place)
                held, distance = smaller(held, distance), larger(held, distance)
                store(others, place, held)


@inlined
def _count_vote(counted: Array, own: Array, others: Array, norms: Array, error: Any) -> None:
    for lane in range(LANES):
        # Both errors, with room to spare for the bound's own rounding.
        size = np.float32(20) * norms[lane] + np.float32(3) * (others[lane] + own[lane])
        sure = abs(others[lane] - own[lane]) > error * size + np.float32(_TINY)
        sure &= counted[lane] != DOUBTFUL
        counted[lane] = counted[lane] + (own[lane] < others[lane]) if sure else DOUBTFUL


@kernel
def screen_votes(
    known: Floats, labels: Labels, classes: int, new: Floats, k: int, fewest: int, most: int
) -> Array:
    """Count each new sample's k nearest in each class after class 0, clipped to [fewest - 1, most].

    A class has v votes or more when its v-th nearest is closer than the others' (k + 1 - v)-th.
    Both tables are genes × samples. A sample in any doubt is DOUBTFUL in the first row.
    """
    genes, samples = new.shape
    rows = [_reference_rows(known, labels == label, 1.0) for label in range(classes)]
    tile = np.zeros((genes + 1, LANES), np.float32)
    nearest = np.empty((classes, max(k + 1 - fewest, most), LANES), np.float32)
    others = np.empty((k + 1 - fewest, LANES), np.float32)
    votes = np.full((classes - 1, samples + LANES), fewest - 1, np.int32)
    error = np.float32((2 * genes + 8) * _UNIT)
    for start in range(0, samples, LANES):
        _fill_tile(tile, new, start, 1.0)
        for label in range(classes):
            _find_nearest(nearest[label], tile, rows[label])
        for label in range(1, classes):
            _merge_others(others, nearest, label)
            counted = votes[label - 1, start : start + LANES]
            for vote in range(fewest, most + 1):
                _count_vote(counted, nearest[label, vote - 1], others[k - vote], tile[genes], error)
    for later in range(1, classes - 1):
        for sample in range(samples):
            votes[0, sample] = DOUBTFUL if votes[later, sample] == DOUBTFUL else votes[0, sample]
    return votes[:, :samples]


@inlined
def _half_to_the(power: Any) -> Any:
    power = smaller(power, repeat(100.0))
    whole = add(power, repeat(WHOLE))
    rest = subtract(power, subtract(whole, repeat(WHOLE)))
    value = multiply_add(repeat(_HALVING[4]), rest, repeat(_HALVING[3]))
    value = multiply_add(value, rest, repeat(_HALVING[2]))
    value = multiply_add(value, rest, repeat(_HALVING[1]))
    return halve(multiply_add(value, rest, repeat(_HALVING[0])), whole)


@kernel
def _sizes(weights: Floats, wanted: Mask) -> Array:
    """The wanted weights without their signs, padded as `_reference_rows` pads."""
    sizes = np.zeros(len(weights) + 1, np.float32)
    row = 0
    for sample in range(len(weights)):
        if wanted[sample]:
            sizes[row] = abs(weights[sample])
            row += 1
    return sizes


@inlined
def _add_up_kernels(sums: Array, side: int, tile: Array, rows: Array, sizes: Array) -> None:
    store(sums, side, repeat(0.0))
    for pair in range(len(rows) // 2):
        first, second = _two_distances(tile, rows, 2 * pair)
        total = multiply_add(_half_to_the(first), repeat(sizes[2 * pair]), load(sums, side))
        store(sums, side, multiply_add(_half_to_the(second), repeat(sizes[2 * pair + 1]), total))


@kernel
def screen_margins(
    known: Floats, weights: Floats, intercept: float, gamma: float, new: Floats
) -> Array:
    """Return 1 where intercept + Σ weight · exp(-γ d) is positive, and 0 where it is negative.

    Both tables are genes × samples. They are scaled so that the kernel is 2⁻ᵈ. An error e ≤ 1 in
    d then changes a term by under e 2⁻ᵈ, and d 2⁻ᵈ never exceeds 0.54.
    """
    genes, samples = new.shape
    scale = np.sqrt(gamma / np.log(2.0))
    below, above = weights < 0, weights > 0
    rows0, rows1 = _reference_rows(known, below, scale), _reference_rows(known, above, scale)
    sizes0, sizes1 = _sizes(weights, below), _sizes(weights, above)
    tile = np.zeros((genes + 1, LANES), np.float32)
    sums = np.empty((2, LANES), np.float32)
    sides = np.empty(samples + LANES, np.int32)
    error = (2 * genes + 8) * _UNIT
    shared = _HALVING_ERROR + (len(rows0) + len(rows1) + 4) * _UNIT
    floor = _TINY
    for weight in weights:
        floor += 1.2 * error * abs(weight)
    for start in range(0, samples, LANES):
        _fill_tile(tile, new, start, scale)
        _add_up_kernels(sums, 0, tile, rows0, sizes0)
        _add_up_kernels(sums, 1, tile, rows1, sizes1)
        found = sides[start : start + LANES]
        for lane in range(LANES):
            against, towards = np.float64(sums[0, lane]), np.float64(sums[1, lane])
            margin = intercept + towards - against
            relative = shared + 8 * error * tile[genes, lane]
            sure = (abs(margin) > 1.2 * relative * (towards + against) + floor) & (relative < 0.1)
            found[lane] = np.int32(margin > 0) if sure else DOUBTFUL
    return sides[:samples]
