"""How far a mean over splits of one dataset may be from the truth about its population."""

import math

from seqplan_workers.arrays import Floats
from seqplan_workers.metrics import METRICS
from seqplan_workers.models.base import Shape

_Z = 1.959964  # for 95%


def dataset_interval(values: Floats, metric: str, shape: Shape) -> tuple[float, float]:
    """Return a Wilson (1927) interval, with the lesser of two effective numbers of samples.

    One is the number of independent samples, which bounds the certainty even if every split is
    flawless. The other follows from the spread between splits, corrected for their overlap as in
    Nadeau and Bengio (2003). More splits change neither much.
    """
    lowest, highest = METRICS[metric].bounds
    shares = (values - lowest) / (highest - lowest)
    mean = min(max(float(shares.mean()), 0.0), 1.0)
    samples = _independent_samples(metric, shape)
    if len(shares) > 1 and 0 < mean < 1 and (spread := float(shares.var(ddof=1))) > 0:
        smaller, larger = sorted((sum(shape.training), sum(shape.test)))
        variance = spread * (1 / len(shares) + smaller / larger)
        samples = min(samples, mean * (1 - mean) / variance)
    pull = _Z**2 / samples
    centre = (mean + pull / 2) / (1 + pull)
    half = math.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    low, high = min(max(centre - half, 0.0), mean), max(min(centre + half, 1.0), mean)
    return lowest + low * (highest - lowest), lowest + high * (highest - lowest)


def _independent_samples(metric: str, shape: Shape) -> float:
    negatives, positives = (a + b for a, b in zip(shape.training, shape.test, strict=True))
    relevant = {
        "sensitivity": positives,
        "ppv": positives,
        "specificity": negatives,
        "error": negatives + positives,
        "accuracy": negatives + positives,
    }.get(metric, 4 / (1 / negatives + 1 / positives))
    return relevant * (shape.donors / sum(shape.training) if shape.donors else 1)
