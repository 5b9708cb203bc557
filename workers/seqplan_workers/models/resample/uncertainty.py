"""How far a mean over splits of one dataset may be from the truth about its population."""

import math

from seqplan_workers.arrays import Floats
from seqplan_workers.metrics import metric_of
from seqplan_workers.models.base import Shape

_Z = 1.959964  # for 95%


def dataset_interval(values: Floats, metric: str, shape: Shape) -> tuple[float, float]:
    """Return a Wilson (1927) interval, with the lesser of two effective numbers of samples.

    One is the number of independent samples that were tested, which bounds the certainty even if
    every split is flawless. The other follows from the spread between splits, corrected for their
    overlap as in Nadeau and Bengio (2003). Past a few dozen, more splits change neither much.
    """
    lowest, highest = metric_of(metric, shape.classes).bounds
    shares = (values - lowest) / (highest - lowest)
    mean = min(max(float(shares.mean()), 0.0), 1.0)
    never_tested = (sum(shape.training) / sum((*shape.training, *shape.test))) ** len(values)
    samples = _independent_samples(metric, shape) * (1 - never_tested)
    if len(shares) > 1 and 0 < mean < 1 and (spread := float(shares.var(ddof=1))) > 0:
        variance = spread * (1 / len(shares) + _overlap(shape))
        samples = min(samples, mean * (1 - mean) / variance)
    low, high = wilson_interval(mean, samples)
    return lowest + low * (highest - lowest), lowest + high * (highest - lowest)


def wilson_interval(share: float, samples: float) -> tuple[float, float]:
    pull = _Z**2 / samples
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return min(max(centre - half, 0.0), share), max(min(centre + half, 1.0), share)


def difference_variance(variances: Floats, metric: str, shape: Shape) -> Floats:
    """Nadeau and Bengio's term, and one more donor on whom the two pipelines disagree.

    Without that donor, pipelines that agree on a few samples would seem to be known equal.
    """
    return variances * _overlap(shape) + 1 / _independent_samples(metric, shape) ** 2


def _overlap(shape: Shape) -> float:
    smaller, larger = sorted((sum(shape.training), sum(shape.test)))
    return smaller / larger


def _independent_samples(metric: str, shape: Shape) -> float:
    samples = [a + b for a, b in zip(shape.training, shape.test, strict=True)]
    donors = shape.class_donors or samples
    rests_on = metric_of(metric, shape.classes).rests_on
    if rests_on in ("negatives", "positives"):
        return donors[rests_on == "positives"]
    if rests_on == "worst":
        return min(donors)
    # The metric is a weighted mean of the classes' rates, each as certain as its donors allow.
    weights = samples if rests_on == "pooled" else [1] * shape.classes
    by_class = sum(weights) ** 2 / sum(w**2 / size for w, size in zip(weights, donors, strict=True))
    if shape.donors is None:
        return by_class
    return min(by_class, sum(samples) * shape.donors / sum(shape.training))  # a donor counts once
