"""Statistics over replicates, the first dimension. NaN stands for a replicate without a value."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices

_VALUES_PER_BLOCK = 250_000


class Moments(NamedTuple):
    """NaN where there are too few values: one for the mean, two for the rest."""

    size: Array
    mean: Floats
    sd: Floats
    se: Floats


def scenario_blocks(values: Array) -> Iterator[slice]:
    """Cut the scenarios into runs whose temporaries fit the CPU's cache, whatever the job."""
    scenarios = values.shape[1]
    step = max(1, _VALUES_PER_BLOCK * scenarios // max(values.size, 1))
    return (slice(start, start + step) for start in range(0, scenarios, step))


def ratio(top: Array, bottom: Array) -> Floats:
    """Divide, giving NaN where the divisor is not positive."""
    return top / np.where(bottom > 0, bottom, np.nan)


def moments(values: Array) -> Moments:
    # Measuring from one of the values makes the mean of a constant exact, and its SD zero.
    origin = np.fmin.reduce(values, axis=0, initial=np.inf)
    missing = np.isnan(values)
    size = len(values) - missing.sum(axis=0)
    offsets = np.subtract(values, origin, dtype=np.float64)
    offsets[missing] = 0
    shift = ratio(offsets.sum(axis=0), size)
    offsets -= shift
    offsets[missing] = 0
    sd = np.sqrt(ratio(np.einsum("r...,r...->...", offsets, offsets), size - 1))
    return Moments(size, origin + shift, sd, ratio(sd, np.sqrt(size)))


def evenly_spread_se(values: Floats, quantiles: Floats) -> Floats:
    """The SE of a mean over replicates that were spread evenly over ordered truths.

    Only what neighbours in that order differ by is noise (Wolter 2007, Introduction to Variance
    Estimation, 8.2).
    """
    rows = np.moveaxis(values[np.argsort(quantiles)], 0, -1)
    rows = np.take_along_axis(rows, np.argsort(np.isnan(rows), stable=True), -1)
    size = np.sum(~np.isnan(rows), axis=-1)
    return np.sqrt(ratio(np.nansum(np.diff(rows) ** 2, axis=-1), 2 * size * (size - 1)))


def joined(blocks: list[Moments]) -> Moments:
    return Moments(*map(np.concatenate, zip(*blocks, strict=True)))


def ordered(values: Floats) -> Floats:
    """Move the replicates to the last dimension and sort them, with NaN last."""
    rows = np.moveaxis(values, 0, -1).copy()
    rows.sort()
    return rows


def quantile(rows: Floats, size: Array, share: float) -> Floats:
    """Interpolate linearly among the first `size` values of `ordered` rows, as NumPy does."""
    if rows.shape[-1] == 0:
        return np.full(size.shape, np.nan)
    place = share * np.maximum(size - 1, 0)
    below, above = (
        np.take_along_axis(rows, index.astype(int)[..., None], -1)[..., 0]
        for index in (np.floor(place), np.ceil(place))
    )
    return below + (above - below) * (place % 1)


def averaged(values: Array, scenarios: Indices) -> tuple[Floats, Floats]:
    """Average some scenarios' means with equal weights; return each pipeline's mean and its SE.

    Scenarios of one replicate may share draws, so their errors do not add as independent ones.
    Sum each replicate's pull on the average, then square. That takes them to be independent, which
    is cautious if they are evenly spread.
    """
    pull, blocks = np.zeros(values[:, 0].shape), []
    for block in scenario_blocks(values):
        part = values[:, scenarios[block]]
        blocks.append(each := moments(part))
        pull += np.nansum(ratio(part - each.mean, np.sqrt(each.size * (each.size - 1.0))), axis=1)
    size, mean, _, _ = joined(blocks)
    counted = (size > 0).sum(axis=0)
    se = np.where((size == 1).any(axis=0), np.nan, ratio(np.sqrt((pull**2).sum(axis=0)), counted))
    return ratio(np.nansum(mean, axis=0), counted), se
