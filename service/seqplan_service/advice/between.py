"""The designs between the grid's points, read off smooth curves through them."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.interpolate import PchipInterpolator
from scipy.optimize import isotonic_regression

from seqplan_service.advice.menu import Menu
from seqplan_service.tables.parts import kind_of
from seqplan_workers.arrays import Array, Floats

_SIZE_RATIO, _DEPTH_RATIO = 1.02, 1.3  # between neighbours, at most
_PERCENTILES = ["assured", "low", "high"]
_FEWEST_STEADIED = 12  # cells
_SE_PER_RANGE = 0.56  # of one normal replicate's 80th percentile, over its 10th to 90th


def filled_in(menu: Menu, grid: pd.DataFrame) -> pd.DataFrame:
    """Add sizes in whole donors, and depths between those that were tried at the same sizes."""
    sheets: dict[tuple, list[pd.DataFrame]] = {}
    for (pipeline, _), line in grid.sort_values("samples").groupby(["pipeline", "reads"]):
        sheets.setdefault((pipeline, *line["samples"]), []).append(line)
    step = menu.sample_step
    filled = [_filled(menu, lines, step) for lines in sheets.values()]
    return menu.priced(pd.concat(filled, ignore_index=True))


def _filled(menu: Menu, lines: list[pd.DataFrame], step: int) -> pd.DataFrame:
    """`lines` are one pipeline's learning curves, by rising depth."""
    rising, cells = menu.prospects.rising, pd.concat(lines, ignore_index=True)
    sizes, depths = lines[0]["samples"].to_numpy(), cells["reads"].unique()
    figures = _steadied(cells)[list(rising)].to_numpy(float).reshape(len(depths), len(sizes), -1)
    figures = np.nan_to_num(figures, posinf=1e9, neginf=-1e9)
    if kind_of(menu.study.scenarios[0]) == "forecast":
        _never_worse(figures, list(rising.values()))
    fine_sizes = _finer(sizes, _SIZE_RATIO, lambda size: step * round(size / step))
    fine_depths = _finer(depths, _DEPTH_RATIO, lambda depth: float(f"{depth:.2g}"))
    figures = _curve(depths, _curve(sizes, figures, fine_sizes, 1), fine_depths, 0)
    nearest = _nearest(depths, fine_depths)[:, None] * len(sizes) + _nearest(sizes, fine_sizes)
    return cells.iloc[nearest.ravel()].assign(
        samples=np.tile(fine_sizes, len(fine_depths)),
        reads=fine_depths.repeat(len(fine_sizes)),
        on_grid=np.outer(np.isin(fine_depths, depths), np.isin(fine_sizes, sizes)).ravel(),
        **{name: figures[..., place].ravel() for place, name in enumerate(rising)},
    )


def _steadied(cells: pd.DataFrame) -> pd.DataFrame:
    """Percentiles are noisier than means, and follow them smoothly from one cell to the next.

    So each moves towards a parabola in the mean, but no further than its own noise could explain.
    """
    own = cells[_PERCENTILES].to_numpy(float)
    if len(cells) < _FEWEST_STEADIED or not np.isfinite(own).all():
        return cells
    means = cells[["expected"]].to_numpy(float)
    powers = np.vander(means.ravel(), 3)
    fitted = powers @ np.linalg.lstsq(powers, own)[0]
    noise = _SE_PER_RANGE * (cells["high"] - cells["low"]) / np.sqrt(cells["replicates"])
    reach = noise.to_numpy(float)[:, None]
    moved = np.clip(np.clip(fitted, own - reach, own + reach), own.min(axis=0), own.max(axis=0))
    moved = np.where((moved - means) * (own - means) > 0, moved, own)  # none crosses its mean
    return cells.assign(**dict(zip(_PERCENTILES, moved.T, strict=True)))


def _never_worse(figures: Floats, rising: list[bool]) -> None:
    """More samples do no harm, so a curve that says otherwise shows only its noise."""
    for line in figures:
        for place, increasing in enumerate(rising):
            line[:, place] = isotonic_regression(line[:, place], increasing=increasing).x


def _finer(points: Array, ratio: float, rounded: Callable[[float], float]) -> Array:
    between = [
        rounded(point)
        for low, high in pairwise(points)
        for point in np.geomspace(low, high, 1 + math.ceil(math.log(high / low, ratio)))[1:-1]
    ]
    return np.unique([*points, *(point for point in between if points[0] < point < points[-1])])


def _curve(points: Array, values: Floats, fine: Array, axis: int) -> Floats:
    """A cubic that never overshoots its points (Fritsch and Butland 1984), on a log scale."""
    if len(points) == 1:
        return values
    return PchipInterpolator(np.log(points), values, axis)(np.log(fine))


def _nearest(points: Array, fine: Array) -> Array:
    return np.searchsorted(np.sqrt(points[1:] * points[:-1]), fine)
