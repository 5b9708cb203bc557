"""The probability density of a metric over replicates."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from seqplan_service.results.memory import remembered
from seqplan_service.results.parts import metric_of
from seqplan_service.results.rows import table_of_cells
from seqplan_service.results.source import JobResults
from seqplan_service.results.statistics import moments, ordered, quantile, scenario_blocks
from seqplan_workers.arrays import Array, Floats

POINTS = 128
_TAIL = 4  # bandwidths between the outermost value and the end of the grid
_CONSTANT_BANDWIDTH = 0.002
_ROUNDING = 1e-9  # values closer than this are one value


class Densities(NamedTuple):
    """Both are scenario × pipeline × point, and NaN where no replicate has a value."""

    x: Floats
    density: Floats


@remembered
def densities(results: JobResults, metric: str) -> Densities:
    values, bounds = results.values(metric), metric_of(metric).bounds
    curves = np.full((2, *values.shape[1:], POINTS), np.nan)
    for block in scenario_blocks(values):
        known = ~np.isnan(values[:, block]).all(axis=0)
        if known.any():
            curves[:, block][:, known] = estimate(values[:, block][:, known], bounds)
    return Densities(*curves)


def estimate(values: Floats, bounds: tuple[float, float]) -> Densities:
    """Give each column a Gaussian kernel estimate, reflected at the bounds, on its own grid."""
    size, _, sd, _ = moments(values)
    rows = ordered(values)
    least, most = quantile(rows, size, 0), quantile(rows, size, 1)
    # A kernel narrower than the grid's step could fall between its points.
    width = np.maximum(_bandwidth(rows, size, sd), (most - least) / (POINTS - 1 - 2 * _TAIL))
    start = np.maximum(least - _TAIL * width, bounds[0])
    stop = np.minimum(most + _TAIL * width, bounds[1])
    step = (stop - start) / (POINTS - 1)
    mass = _smoothed(_binned((rows - start[:, None]) / step[:, None]), width / step)
    x = np.linspace(start, stop, POINTS, axis=1)
    return Densities(x, mass / np.trapezoid(mass, x)[:, None])


def _bandwidth(rows: Floats, size: Array, sd: Floats) -> Floats:
    """Silverman's rule, but at least half the spacing of a metric that moves in steps."""
    quartiles = (quantile(rows, size, 0.75) - quantile(rows, size, 0.25)) / 1.349
    spread = np.where(quartiles > _ROUNDING, np.minimum(sd, quartiles), sd)
    gaps = np.diff(rows)
    spacing = gaps.min(axis=1, where=gaps > _ROUNDING, initial=np.inf)
    # A spacing far beyond the spread is the way to an outlier, and must not smear the rest.
    width = np.maximum(0.9 * spread * size**-0.2, np.minimum(spacing / 2, 2 * sd))
    return np.where(np.isfinite(spacing), width, _CONSTANT_BANDWIDTH)


def _binned(places: Floats) -> Floats:
    """Share each value between its two nearest grid points; `places` are in steps."""
    known = ~np.isnan(places)
    inside = places[known].clip(0, POINTS - 1)
    below = np.minimum(inside.astype(int), POINTS - 2)
    upper_share = inside - below
    below += np.repeat(np.arange(len(places)) * POINTS, known.sum(axis=1))
    total = len(places) * POINTS
    mass = np.bincount(below, 1 - upper_share, total) + np.bincount(below + 1, upper_share, total)
    return mass.reshape(-1, POINTS)


def _smoothed(mass: Floats, width: Floats) -> Floats:
    """Blur by `width` steps. On a circle of the grid and its mirror image, the ends reflect."""
    circle = np.concatenate([mass, mass[:, -2:0:-1]], axis=1)
    circle[:, [0, POINTS - 1]] *= 2  # an end point is its own image
    frequency = 2 * np.pi * np.fft.rfftfreq(circle.shape[1])
    variance = width[:, None] ** 2 - 1 / 6  # binning has already added a sixth
    blurred = np.fft.irfft(np.fft.rfft(circle) * np.exp(-0.5 * variance * frequency**2))
    return blurred[:, :POINTS].clip(0)


def density_table(results: JobResults) -> pd.DataFrame:
    metrics = results.study.metrics
    x, density = np.stack([densities(results, metric) for metric in metrics], axis=-2)
    columns = {"metric": np.array(metrics, dtype=object)[:, None], "x": x, "density": density}
    return table_of_cells(results.study, ~np.isnan(x), columns)
