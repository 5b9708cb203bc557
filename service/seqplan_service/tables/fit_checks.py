"""Summaries of many genes or samples, by which a fitted model is set against its pilot."""

import numpy as np

from seqplan_workers.arrays import Floats

_SHARES = np.linspace(0.005, 0.995, 100)


def cumulative(values: Floats) -> tuple[Floats, Floats] | None:
    """Quantiles, and the share below each. None if no value is known."""
    known = values[np.isfinite(values)]
    return (np.quantile(known, _SHARES), _SHARES) if len(known) else None


def binned_means(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The means of both, in groups of like `x` and equal size."""
    groups = np.array_split(np.argsort(x), max(1, min(15, len(x) // 10)))
    means = np.array([(x[group].mean(), y[group].mean()) for group in groups])
    return means[:, 0], means[:, 1]
