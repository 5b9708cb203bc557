"""The probability density of a metric over replicates."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from seqplan_service.tables.rows import table
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.statistics import moments, ordered, quantile
from seqplan_service.words import is_share
from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.metrics import metric_of
from seqplan_workers.study import Study

POINTS = 128
_VALUES_PER_PIECE = 400_000
_TAIL = 4  # bandwidths between the outermost value and the end of the grid
_CONSTANT_BANDWIDTH = 0.002
_ROUNDING = 1e-9  # values closer than this are one value


class Densities(NamedTuple):
    """Both are cell × point."""

    x: Floats
    density: Floats


def densities(study: Study, metric: str, scenarios: Indices, values: Floats) -> Densities:
    """Estimate for each column of replicates × cells; `scenarios` gives each cell's scenario."""
    tested = np.array([sum(study.scenarios[scenario].shape.test) for scenario in scenarios])
    return estimate(values, metric_of(metric, study.classes).bounds, is_share(metric) / tested)


def estimate(
    values: Floats, bounds: tuple[float, float], one_sample: Floats | float = 0
) -> Densities:
    """Give each column a Gaussian kernel estimate, reflected at the bounds, on its own grid.

    `one_sample` is how far one test sample moves the metric, if that is known.
    """
    size, _, sd, _ = moments(values)
    rows = ordered(values)
    least, most = quantile(rows, size, 0), quantile(rows, size, 1)
    # A kernel narrower than the grid's step could fall between its points.
    width = np.maximum(
        _bandwidth(rows, size, sd, one_sample), (most - least) / (POINTS - 1 - 2 * _TAIL)
    )
    start = np.maximum(least - _TAIL * width, bounds[0])
    stop = np.minimum(most + _TAIL * width, bounds[1])
    step = (stop - start) / (POINTS - 1)
    mass = _smoothed(_binned((rows - start[:, None]) / step[:, None]), width / step)
    x = np.linspace(start, stop, POINTS, axis=1)
    return Densities(x, mass / np.expand_dims(np.trapezoid(mass, x), 1))


def _bandwidth(rows: Floats, size: Array, sd: Floats, one_sample: Floats | float) -> Floats:
    """Silverman's rule, but at least half the spacing of a metric that moves in steps."""
    quartiles = (quantile(rows, size, 0.75) - quantile(rows, size, 0.25)) / 1.349
    spread = np.where(quartiles > _ROUNDING, np.minimum(sd, quartiles), sd)
    gaps = np.diff(rows)
    spacing = np.maximum(gaps.min(axis=1, where=gaps > _ROUNDING, initial=np.inf), one_sample)
    # A spacing far beyond the spread is the way to an outlier, and must not smear the rest.
    width = np.maximum(0.9 * spread * size**-0.2, np.minimum(spacing / 2, 2 * sd))
    return np.where(np.isfinite(spacing), width, _CONSTANT_BANDWIDTH)


def _binned(places: Floats) -> Array:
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


def density_frames(results: JobResults) -> Iterator[pd.DataFrame]:
    """Yield the table in pieces, metric by metric: a wide grid has millions of points."""
    for metric in results.study.metrics:
        values = results.values(metric)
        cells = np.argwhere(~np.isnan(values).all(axis=0))
        step = max(1, _VALUES_PER_PIECE // max(len(values), 4 * POINTS))
        for start in range(0, len(cells), step):
            scenarios, pipelines = cells[start : start + step].T
            x, density = densities(
                results.study, metric, scenarios, values[:, scenarios, pipelines]
            )
            yield _frame(
                results, metric, np.array([scenarios, pipelines]).repeat(POINTS, 1), x, density
            )


def _frame(
    results: JobResults, metric: str, cells: Array, x: Floats, density: Floats
) -> pd.DataFrame:
    metrics = np.array([metric], dtype=object).repeat(x.size)
    return table(
        results.study,
        cells[0],
        cells[1],
        {"metric": metrics, "x": x.ravel(), "density": density.ravel()},
    )


def density_table(results: JobResults) -> pd.DataFrame:
    frames = list(density_frames(results))
    nothing = np.empty(0)
    return pd.concat(
        frames or [_frame(results, "", np.empty((2, 0), int), nothing, nothing)], ignore_index=True
    )
