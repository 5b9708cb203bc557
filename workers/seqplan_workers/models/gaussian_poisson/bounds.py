"""From the sums that enclose a gene's values to an upper bound on r², the rank order of |t|.

r is the cosine of the angle between the centred values and the centred labels. `runs` is sizes ×
classes × (first run, end), and `bounds` is filled from the gene `first` on.
"""

import math

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.compiled import inlined, kernel

single = np.float32


@kernel
def bound_by_distances(
    sums: Array, runs: Array, sizes: Indices, distances: Floats, bounds: Array, first: int
) -> None:
    """Fill conditions × sizes × genes, for values within a·√n + b·√Σp² + c·√noise of proxies p.

    A distance d turns the angle by at most asin(d/|p|), which adds at most d/|p| to r.
    """
    for size in range(len(sizes)):
        totals, samples = _class_totals(sums, runs[size]), sizes[size].sum()
        per0, per1, scale, rounding = _constants(sizes[size])
        for condition in range(len(distances)):
            a, b, c = distances[condition]
            absolute, relative = single(a * math.sqrt(samples)), single(b + rounding)
            noisy = single(c * (1 + rounding))
            out = bounds[condition, size, first : first + sums.shape[2]]
            for j in range(len(out)):
                gap = abs(totals[1, 0, j] * per1 - totals[0, 0, j] * per0)
                total, squares = (
                    totals[0, 0, j] + totals[1, 0, j],
                    totals[0, 1, j] + totals[1, 1, j],
                )
                reach = gap * scale + absolute + relative * single(math.sqrt(squares))
                reach += noisy * single(math.sqrt(totals[0, 2, j] + totals[1, 2, j]))
                out[j] = _squared_cosine(reach, total, squares, samples, rounding)


@kernel
def bound_by_ranges(sums: Array, runs: Array, sizes: Indices, bounds: Array, first: int) -> None:
    """Fill sizes × genes, for values between a least and a most that are never negative."""
    for size in range(len(sizes)):
        totals, samples = _class_totals(sums, runs[size]), sizes[size].sum()
        per0, per1, scale, rounding = _constants(sizes[size])
        out = bounds[size, first : first + sums.shape[2]]
        for j in range(len(out)):
            up = totals[1, 2, j] * per1 - totals[0, 0, j] * per0
            down = totals[0, 2, j] * per0 - totals[1, 0, j] * per1
            most, squares = totals[0, 2, j] + totals[1, 2, j], totals[0, 1, j] + totals[1, 1, j]
            reach = max(up, down) * scale + single(rounding) * single(math.sqrt(squares))
            out[j] = _squared_cosine(reach, most, squares, samples, rounding)


@inlined
def _class_totals(sums: Array, runs: Array) -> Array:
    totals = np.zeros((2, 3, sums.shape[2]), np.float32)
    for label in range(2):
        total = totals[label].ravel()
        for run in range(runs[label, 0], runs[label, 1]):
            own = sums[run].ravel()
            for j in range(len(total)):
                total[j] += own[j]
    return totals


@inlined
def _constants(sizes: Indices) -> tuple[np.float32, np.float32, np.float32, float]:
    """Return 1/n₀, 1/n₁, √(n₀n₁/n), and the rounding of single-precision sums, relative to Σp²."""
    samples = sizes[0] + sizes[1]
    scale = math.sqrt(sizes[0] * sizes[1] / samples)
    return single(1 / sizes[0]), single(1 / sizes[1]), single(scale), 4 * (samples + 16) * 2.0**-24


@inlined
def _squared_cosine(
    reach: np.float32, total: np.float32, squares: np.float32, samples: int, rounding: float
) -> np.float32:
    length = squares * single(1 - rounding) - total * total * single(1 / samples)
    usable = (length > 0) & (length < single(np.inf))
    return reach * reach / length if usable else single(np.nan)
