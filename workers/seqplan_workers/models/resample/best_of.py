"""What the best of several pipelines is worth, given that the same samples chose it."""

import math

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.metrics.base import Metric
from seqplan_workers.metrics.predictions import Predictions
from seqplan_workers.models.resample.cohort import Cohort, number
from seqplan_workers.numerics.keys import generator

_MOST_PARTS = 40  # of the jackknife; beyond that, donors are left out several at a time
_DRAWS = 2000
_NUDGE = math.sqrt(0.5)  # less gives a noisier answer; more, that of a more careless choice


def covariance_of_means(values: Floats, answers: Array, cohort: Cohort, metric: Metric) -> Floats:
    """Pipeline × pipeline: how the means over splits would vary between datasets like this one.

    `values` is replicate × pipeline, and `answers` also × sample of the cohort × class. To the
    luck of the splits is added that of the donors: what jackknives of the odd and of the even
    splits agree on. They see what a donor does to a mean by being tested. Without a signal it does
    as much again by being trained on, so that part counts twice.
    """
    offsets = np.nan_to_num(values - np.nanmean(values, axis=0))
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    pulls = offsets / np.sqrt(np.maximum(counts * (counts - 1), 1))
    parts = number(cohort.donors % _MOST_PARTS)
    odd, even = (_influences(half, cohort, parts, metric) for half in (answers[1::2], answers[::2]))
    further_means = 0 if cohort.paired else cohort.classes - 1
    freedom = 1 - 1 / odd.shape[1] - further_means / len(cohort.donor_classes)
    return pulls.T @ pulls + (odd @ even.T + even @ odd.T) * max(freedom, 0)


def corrected_best(means: Floats, covariance: Floats, metric: Metric) -> float:
    """Choose the best of the means plus noise, and score it on the means minus that noise.

    With noise of the means' own covariance the two are independent, so the choice cannot flatter
    (Rasines and Young 2023). A lead too large for the noise to overturn is left as it is.
    """
    variances, axes = np.linalg.eigh(covariance)
    # The symmetric root, since the signs of the axes differ between machines.
    root = axes * np.sqrt(variances.clip(0)) @ axes.T
    noise = generator(0).standard_normal((_DRAWS, len(means))) @ root
    noise = np.concatenate([noise, -noise])
    best = np.argmax if metric.higher_is_better else np.argmin
    chosen = best(means + _NUDGE * noise, axis=1)
    scores = means[chosen] - noise[np.arange(len(noise)), chosen] / _NUDGE
    return float(np.clip(scores.mean(), *metric.bounds))


def _influences(answers: Array, cohort: Cohort, parts: Indices, metric: Metric) -> Floats:
    """Pipeline × part: how far the metric of all splits' predictions moves without that part."""
    moves = np.zeros((answers.shape[1], parts.max() + 1))
    for pipeline, row in enumerate(moves):
        replicates, samples = np.nonzero(~np.isnan(answers[:, pipeline, :, 0]))
        scores = answers[replicates, pipeline, samples].astype(np.float64)
        truth, owners = cohort.labels[samples], parts[samples]
        for part in range(len(row)):
            kept = owners != part
            row[part] = metric.compute(Predictions.of(truth[kept], scores[kept]))
        if (known := ~np.isnan(row)).any():
            row -= row[known].mean()
    return np.nan_to_num(moves)
