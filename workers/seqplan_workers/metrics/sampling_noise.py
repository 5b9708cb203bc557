"""From replicates to true values: the test set's noise comes out, and a model's error goes in."""

from statistics import NormalDist

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.metrics import metric_of
from seqplan_workers.metrics.variances import share_of_negatives, share_of_positives

RANGE = (0.1, 0.9)
_NORMAL_SCORES = np.array([NormalDist().inv_cdf(p) for p in np.arange(0.02, 1, 0.04)])


def without_test_noise(values: Floats, metric: str, test: ClassSizes) -> Floats:
    """Draw replicates' values towards their mean until they vary as the true values do.

    The mean and the order stay. A metric without a formula keeps its noise, which errs on the
    side of a wider range.
    """
    variance = metric_of(metric, len(test)).variance
    if len(values) < 2 or variance is None or not np.ptp(values):
        return values
    kept = _true_share(values.var(ddof=1), float(np.mean(variance(values, test))), len(values))
    return values.mean() + np.sqrt(kept) * (values - values.mean())


def _true_share(seen: Floats, noise: float, replicates: int) -> Floats:
    """The share of a variance that is not noise.

    Where the noise is most of it, luck can put the variance below the noise, which does not show
    that all studies are alike. So take the mean of the differences that are possible: of a normal
    with the variance's own standard error, cut off at 0.
    """
    from scipy.special import erfcx

    se = np.maximum(noise, 1e-30) * np.sqrt(2 / (replicates - 1))
    true = seen - noise + se * np.sqrt(2 / np.pi) / erfcx((noise - seen) / (se * np.sqrt(2)))
    return np.clip(true / np.maximum(seen, 1e-30), 0, 1)


def possible_values(values: Floats, metric: str, test: ClassSizes, model_error: float) -> Floats:
    """Return replicate × equally likely true values.

    `model_error` is the SD of a normal error on the scale of arcsin √value, on which a share is as
    uncertain near its bounds as anywhere.
    """
    true = without_test_noise(values, metric, test)
    return _with_model_error(true, metric_of(metric, len(test)).bounds, model_error)


def possible_pairs(values: Floats, test: ClassSizes, model_error: float) -> Floats:
    """From replicate × sensitivity and specificity, to replicate × equally likely true pairs.

    Their test noise is independent, and their true values are not. In units of that noise, each
    principal axis is drawn in as one metric would be. A model that errs does so for both.
    """
    if len(values) > 1:
        variances = share_of_positives(values[:, 0], test), share_of_negatives(values[:, 1], test)
        noise, mean = np.sqrt(np.mean(variances, axis=1) + 1e-18), values.mean(axis=0)
        scaled = (values - mean) / noise
        spreads, axes = np.linalg.eigh(np.cov(scaled.T))
        kept = np.sqrt(_true_share(spreads, 1.0, len(values)))
        values = np.clip(mean + noise * (scaled @ (axes * kept) @ axes.T), 0, 1)
    return np.stack([_with_model_error(each, (0, 1), model_error) for each in values.T], axis=-1)


def _with_model_error(values: Floats, bounds: tuple[float, float], model_error: float) -> Floats:
    true, (least, most) = values[:, None], bounds
    if not model_error:
        return true
    angles = np.arcsin(np.sqrt(np.clip((true - least) / (most - least), 0, 1)))
    angles = np.clip(angles + model_error * _NORMAL_SCORES, 0, np.pi / 2)
    return least + (most - least) * np.sin(angles) ** 2


def likely_range(
    values: Floats, metric: str, test: ClassSizes, model_error: float = 0.0
) -> tuple[float, float]:
    """Return the range that holds 80% of the true values. A perfect score is never ruled out."""
    seen = np.quantile(values, RANGE)
    true = np.quantile(possible_values(values, metric, test, model_error), RANGE)
    low, high = np.where(np.isin(seen, (0, 1)), seen, true)
    return float(min(low, true[0])), float(max(high, true[1]))
