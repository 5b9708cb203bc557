"""Fit `REAL_CURVES`, the forecast's constants, and print them.

python -m benchmarks.forecast.calibration FOLDER_OF_COHORTS
"""

import argparse
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import ndtri

from benchmarks.forecast.cases import (
    SIMULATED,
    AdvisedPilot,
    Case,
    Real,
    advised_pilots,
    real_cases,
    true_curve,
)
from seqplan_workers.arrays import Floats
from seqplan_workers.models.pilot import real_curves
from seqplan_workers.models.pilot.real_curves import LARGE_STUDY, SMALL_STUDY, Curves, Line, Terms

_DRAWS = {12: 24, 24: 24, 40: 24, 80: 9}  # by the pilot's size
# Simulated families are to set only the terms for independent genes, which no real cohort has.
_SIMULATED_WEIGHT = 0.01
_LEAST_ERROR = 0.005  # that a cohort can measure


def pilots_of(cases: Sequence[Case]) -> list[AdvisedPilot]:
    return [
        p for case in cases for size in _DRAWS for p in advised_pilots(case, size, _DRAWS[size])
    ]


def fit_curves(pilots: Sequence[AdvisedPilot]) -> Curves:
    large, panel, small = np.array([_heights(pilot.case) for pilot in pilots]).T
    given = [(pilot.seen, height) for pilot, height in zip(pilots, large, strict=True)]
    return Curves(
        large=_fit_line([real_curves.large_terms(seen) for seen, _ in given], large, pilots),
        panel=_fit_line([real_curves.panel_terms(*each) for each in given], panel, pilots),
        small=_fit_line([real_curves.small_terms(*each) for each in given], small, pilots),
    )


@cache
def _heights(case: Case) -> Floats:
    """The true curve. A small cohort's largest study stands in for the large one."""
    curve = true_curve(case)
    size = max(size for size in curve if size <= LARGE_STUDY)
    large, small = curve[size].mean(axis=0), curve[SMALL_STUDY].mean(axis=0)
    return real_curves.height(np.maximum([large[0], large[2], small[0]], _LEAST_ERROR))


def _fit_line(terms: Sequence[Terms], heights, pilots: Sequence[AdvisedPilot]) -> Line:
    """Weighted least squares, in units of each pilot's spread.

    The SD is that whose 80% range holds 80% of the misses when each cohort is left out in turn.
    """
    spreads = np.array([each.spread for each in terms])
    design = np.array([each.regressors for each in terms]) / spreads[:, None]
    targets = (heights - np.array([each.base for each in terms])) / spreads
    cohorts = np.array([pilot.case.cohort for pilot in pilots])
    weights = np.array(
        [p.weight if isinstance(p.case, Real) else _SIMULATED_WEIGHT for p in pilots]
    )

    def fitted(used):
        roots = np.sqrt(weights * used)
        return np.linalg.lstsq(design * roots[:, None], targets * roots)[0]

    misses = targets.copy()
    for cohort in set(cohorts):
        misses[cohorts == cohort] -= design[cohorts == cohort] @ fitted(cohorts != cohort)
    sd = np.quantile(np.abs(misses), 0.8, weights=weights, method="inverted_cdf") / ndtri(0.9)
    return Line(tuple(fitted(True).round(3).tolist()), round(float(sd), 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public cohorts")
    print(fit_curves(pilots_of([*real_cases(parser.parse_args().data), *SIMULATED])))


if __name__ == "__main__":
    main()
