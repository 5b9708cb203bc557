"""What shuffled labels show: how large chance effects are."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.models.pilot.contrast import Contrast, Contrasts
from seqplan_workers.models.resample.cohort import Cohort

_SHUFFLES = 50
_MOST_OVERLAP = 0.7  # a shuffle that is nearly the real labelling holds the real effects
_KNOTS = (1.0, 2.0, 2.5, 3.0, 3.5, 4.0)
_LEAST_BEYOND_KNOT = 20


@dataclass(frozen=True)
class Evidence:
    """The real contrast, measured against shuffled ones."""

    z: Floats  # link × gene: the rest of the difference; standard normal for a gene without effect
    units: Floats  # link × gene: the difference that one unit of its z stands for
    errors: Floats  # link × gene: the same for a small z, which is its standard error
    width_sd: float  # by how much the log of z's null width varies between labellings
    shift_errors: Floats  # link × factor

    @classmethod
    def of(
        cls, real: Contrast, contrasts: Contrasts, cohort: Cohort, random: np.random.Generator
    ) -> Self:
        degrees = contrasts.degrees - contrasts.factors
        null_t: list[Floats] = []
        null_shifts = []
        for turn in range(_SHUFFLES):
            shuffled = contrasts.of(cohort.shuffled(random).labels)
            link = turn % len(real.basis)  # their t are alike by chance, so they take turns
            overlap = np.linalg.norm(real.basis @ shuffled.directions[link])
            if overlap < _MOST_OVERLAP or (turn == _SHUFFLES - 1 and not null_t):
                null_shifts.append(shuffled.shifts)
                null_t.append(shuffled.rest_t[link].copy())

        null = np.abs(null_t) / _stretch(np.array(null_t), degrees)
        quantiles, widths = _null_widths(null)
        stretch = _stretch(real.rest_t, degrees)
        t_per_z = stretch * np.interp(np.abs(real.rest_t) / stretch, quantiles, widths)
        log_widths = np.log(np.mean(null**2, axis=1) + 1e-12) / 2
        return cls(
            z=real.rest_t / t_per_z,
            units=real.rest_errors * t_per_z,
            errors=real.rest_errors * widths[0],
            # Independent genes would vary the width too, which the likelihood allows for itself.
            width_sd=float(np.sqrt(max(log_widths.var() - 0.5 / null.shape[1], 1e-4))),
            shift_errors=np.sqrt(np.mean(np.square(null_shifts), axis=0) + 1e-12),
        )


def _stretch(t: Floats, degrees: int) -> Floats:
    """Return t over its normal score, by Wallace's (1959) approximation."""
    ratio = t**2 / degrees + 1e-12
    return np.sqrt(ratio / np.log1p(ratio)) * (8 * degrees + 3) / (8 * degrees + 1)


def _null_widths(null: Floats) -> tuple[Floats, Floats]:
    """Return quantiles of shuffled |scores|, and their ratios to a standard normal's."""
    knots = np.array(_KNOTS)
    tails = np.array([2 * NormalDist().cdf(-knot) for knot in knots])
    known = (tails * null.size >= _LEAST_BEYOND_KNOT) | (knots == knots[0])
    quantiles = np.maximum(np.quantile(null, 1 - tails[known]), 0.01)
    return quantiles, quantiles / knots[known]
