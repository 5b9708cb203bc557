"""A forecast of three numbers, which the model must beat: -Φ⁻¹(error) = a + b·asinh(d/2) + noise.

d is how far apart plain ridge regression puts the pilot's classes when a pair is held out.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from benchmarks.forecast.cases import AdvisedPilot, Case, dataset_of, kept, true_curve
from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.models.pilot.held_out import log_cpm
from support.truths import subset

_PAIRS = 60
_NORMAL_SCORES = ndtri((np.arange(200) + 0.5) / 200)


def left_out_forecasts(pilots: list[AdvisedPilot]) -> list[Floats | None]:
    """For each pilot, pipeline × equally likely errors of its cohort's largest study.

    A line is fitted to the other cohorts, for each pipeline and size of pilot. There is no forecast
    where d itself shows no signal.
    """
    gaps = np.array([_separation(pilot.case, pilot.rows) for pilot in pilots])
    curves = [true_curve(pilot.case) for pilot in pilots]
    errors = np.array([curve[max(curve)].mean(axis=0) for curve in curves])
    z, bent = -ndtri(np.maximum(errors, 0.005)), np.arcsinh(np.clip(gaps, -0.5, 8) / 2)
    sizes, cohorts, weights = map(
        np.array, zip(*((p.samples, p.case.cohort, p.weight) for p in pilots), strict=True)
    )
    passes = gaps > 3.9 / np.sqrt(sizes)

    def forecast(place: int) -> Floats:
        others = passes & (sizes == sizes[place]) & (cohorts != cohorts[place])
        slope, level = np.polyfit(bent[others], z[others], 1, w=np.sqrt(weights[others]))
        residuals = z[others] - level - np.outer(bent[others], slope)
        sds = np.sqrt(np.average(residuals**2, axis=0, weights=weights[others]))
        return ndtr(-(level + slope * bent[place])[:, None] - np.outer(sds, _NORMAL_SCORES))

    return [forecast(place) if passes[place] else None for place in range(len(pilots))]


@kept
def _separation(case: Case, rows: Indices) -> float:
    dataset, random = subset(dataset_of(case), rows), np.random.default_rng(rows)
    labels = np.array(dataset.facts.labels)
    genes = np.mean(dataset.counts >= 5, axis=0) >= 0.25
    values = log_cpm(dataset.counts.astype(np.float64))[:, genes]
    scores = np.empty((_PAIRS, 2))
    for pair in scores:
        held = [random.choice(np.flatnonzero(labels == label)) for label in (False, True)]
        training = np.delete(values, held, axis=0)
        mean, variances = training.mean(axis=0), training.var(axis=0)
        scales = np.sqrt(variances + np.median(variances))
        training = (training - mean) / scales
        kernel = training @ training.T
        kernel += 0.3 * np.trace(kernel) / len(kernel) * np.eye(len(kernel))
        slopes = np.linalg.solve(kernel, 2.0 * np.delete(labels, held) - 1) @ training
        pair[:] = (values[held] - mean) / scales @ slopes
    return float(np.diff(scores.mean(axis=0))[0] / np.sqrt(scores.var(axis=0).mean()))
