"""What shuffled labels show: whether there is any signal, and how large chance effects are."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.models.pilot.contrast import Contrast, Contrasts
from seqplan_workers.models.resample.cohort import Cohort

SHUFFLES = 199
_CALIBRATING_SHUFFLES = 40
_MOST_OVERLAP = 0.7  # a shuffle that is nearly the real labelling holds the real effects
_TOP_GENES = (1, 10, 100)
_KNOTS = (1.0, 2.0, 2.5, 3.0, 3.5, 4.0)
_LEAST_BEYOND_KNOT = 20


@dataclass(frozen=True)
class Evidence:
    """The real contrast, measured against shuffled ones."""

    signal_p: float
    least_p: float  # that any signal could have: small pilots are often shuffled into themselves
    z: Floats  # by gene: the rest of the difference; standard normal for a gene without effect
    units: Floats  # by gene: the difference that one unit of its z stands for
    errors: Floats  # by gene: the same for a small z, which is its standard error
    width_sd: float  # by how much the log of z's null width varies between labellings
    shift_errors: Floats  # by factor

    @classmethod
    def of(
        cls, real: Contrast, contrasts: Contrasts, cohort: Cohort, random: np.random.Generator
    ) -> Self:
        degrees = contrasts.degrees - contrasts.factors
        statistics, null_shifts = [_statistics(real)], []
        null_t: list[Floats] = []
        same = 1
        for turn in range(SHUFFLES):
            shuffled = contrasts.of(cohort.shuffled(random).labels)
            statistics.append(_statistics(shuffled))
            overlap = abs(shuffled.direction @ real.direction)
            same += bool(overlap > 1 - 1e-9)
            if overlap < _MOST_OVERLAP or (turn == SHUFFLES - 1 and not null_t):
                null_shifts.append(shuffled.shifts)
                if len(null_t) < _CALIBRATING_SHUFFLES:
                    null_t.append(shuffled.rest_t)

        null = np.abs(null_t) / _stretch(np.array(null_t), degrees)
        quantiles, widths = _null_widths(null)
        stretch = _stretch(real.rest_t, degrees)
        t_per_z = stretch * np.interp(np.abs(real.rest_t) / stretch, quantiles, widths)
        log_widths = np.log(np.mean(null**2, axis=1) + 1e-12) / 2
        return cls(
            signal_p=_combined_p(np.array(statistics)),
            least_p=same / len(statistics),
            z=real.rest_t / t_per_z,
            units=real.rest_errors * t_per_z,
            errors=real.rest_errors * widths[0],
            # Independent genes would vary the width too, which the likelihood allows for itself.
            width_sd=float(np.sqrt(max(log_widths.var() - 0.5 / null.shape[1], 1e-4))),
            shift_errors=np.sqrt(np.mean(np.square(null_shifts), axis=0) + 1e-12),
        )


def _statistics(contrast: Contrast) -> list[float]:
    """The strength of the best few genes and of all, with the factors left in and taken out."""
    found = []
    for t in contrast.plain_t, contrast.rest_t:
        squares = t**2
        kept = min(_TOP_GENES[-1], len(t))
        best = np.sort(np.partition(squares, -kept)[-kept:])
        found += [best[-count:].sum() for count in _TOP_GENES] + [squares.sum()]
    return found


def _combined_p(statistics: Floats) -> float:
    """Rank labellings, the real one first, by their least p-value and then by their product.

    The real labelling is one among equals, so the test holds its level whatever the statistics.
    """
    p_values = (statistics[None] >= statistics[:, None] * (1 - 1e-9)).mean(axis=1)
    least, product = p_values.min(axis=1), p_values.prod(axis=1)
    return float(np.mean((least < least[0]) | ((least == least[0]) & (product <= product[0]))))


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
