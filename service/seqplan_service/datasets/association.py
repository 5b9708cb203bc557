"""How well one category or one measurement, taken alone, predicts the class."""

from itertools import combinations

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices, Labels, Mask
from seqplan_workers.models.resample.cohort import cross_table

_THRESHOLDS = 64


def error_from_category(codes: Indices, labels: Labels) -> float:
    """Return the balanced error of predicting the class from a category, such as batch, alone.

    Between classes that share a category evenly, the likeliest is never the one left out. Drawing
    lots has no such tilt, and so shows when a category rules out the other classes.
    """
    table = cross_table(codes, labels)
    return min(_balanced_error(table, rule(table)) for rule in (_by_likeliest, _by_lot))


def _by_lot(table: Array) -> Floats:
    """A sample, left out, draws a class by the classes' shares of their samples in its category."""
    sizes = table.sum(axis=0)
    categories, own = cells = np.nonzero(table)
    share = (table[cells] - 1) / (sizes[own] - 1)
    total = share + np.sum(table[categories] / sizes, axis=1, where=_rivals(own, len(sizes)))
    return np.divide(share, total, out=np.full(len(own), 1 / len(sizes)), where=total > 0)


def _by_likeliest(table: Array) -> Floats:
    """A sample goes to the class that has the largest share of its samples in that category.

    One sample of each class is left out at a time, over all such sets. Leaving out single samples
    would tilt the rest against them, and make an unrelated category look worse than chance.
    """
    from scipy.special import roots_sh_legendre  # slow to import, and the API has no need of it

    sizes = table.sum(axis=0)
    categories, own = cells = np.nonzero(table)
    share = ((table[cells] - 1) / (sizes[own] - 1))[:, None]
    rivals = table[categories]
    # Each rival's own left-out sample is either in this category or elsewhere.
    outcomes = ((rivals / sizes, rivals - 1), (1 - rivals / sizes, rivals))
    beaten = sum(chance * (rest / (sizes - 1) < share) for chance, rest in outcomes)
    tied = sum(chance * (rest / (sizes - 1) == share) for chance, rest in outcomes)
    # Ties go by lot: a lot t, uniform on 0 to 1, wins each with probability t.
    lots, weights = roots_sh_legendre(len(sizes))
    is_rival = _rivals(own, len(sizes))
    return weights @ [np.prod(beaten + lot * tied, axis=1, where=is_rival) for lot in lots]


def _rivals(own: Indices, classes: int) -> Mask:
    return own[:, None] != np.arange(classes)


def category_p_value(codes: Indices, labellings: Labels) -> float:
    """The permutation p-value of Pearson's chi-square. The first labelling is the real one."""
    sizes = np.bincount(codes)
    ordered, starts = labellings[:, np.argsort(codes)], np.cumsum(sizes) - sizes
    statistics = np.zeros(len(labellings))
    for label, size in enumerate(np.bincount(labellings[0])):
        members = np.add.reduceat(ordered == label, starts, axis=1, dtype=np.int32)
        statistics += (members**2 / sizes).sum(axis=1) / size
    return _p_value(statistics)


def between_cuts(values: Floats) -> Indices:
    """Number each value by the cuts that lie below it, of up to 64 that part the values."""
    distinct = np.unique(values)
    cuts = (distinct[1:] + distinct[:-1]) / 2
    kept = np.unique(np.linspace(0, len(cuts) - 1, _THRESHOLDS).round().astype(int))
    return np.searchsorted(cuts[kept], values)


def error_from_cuts(steps: Indices, labels: Labels) -> float:
    """Return the left-one-out balanced error of parting each pair of classes at its best cut.

    A sample goes to the class that loses the fewest of those contests.
    """
    from scipy.special import softmax

    table = cross_table(steps, labels)
    sizes, (places, own) = table.sum(axis=0), np.nonzero(table)
    above = places[:, None] > np.arange(len(table) - 1)
    counts_above = sizes - np.cumsum(table, axis=0)[:-1]
    is_own = own[:, None] == np.arange(len(sizes))[:, None, None]
    shares = (counts_above.T[:, None] - above * is_own) / (sizes[:, None, None] - is_own)
    support = np.zeros((len(own), len(sizes)))
    for first, second in combinations(range(len(sizes)), 2):
        gaps = shares[second] - shares[first]
        # Nearly equal cuts vote, so that one sample at the edge does not decide.
        slack = 1 / min(sizes[first], sizes[second]) - 1e-9
        best = np.abs(gaps) >= np.abs(gaps).max(axis=1, keepdims=True) - slack
        won = ((above == (gaps > 0)) * best).sum(axis=1) / best.sum(axis=1)
        support[:, [first, second]] += np.log(np.maximum(np.c_[1 - won, won], 1e-15))
    return _balanced_error(table, softmax(support, axis=1)[np.arange(len(own)), own])


def cut_p_value(steps: Indices, labellings: Labels) -> float:
    """The permutation p-value of the cut that the classes differ most about."""
    above = (steps[:, None] > np.arange(steps.max())).astype(np.float64)
    above -= above.mean(axis=0)
    squares = sum(
        ((labellings == label) @ above) ** 2 / size
        for label, size in enumerate(np.bincount(labellings[0]))
    )
    return _p_value(np.max(squares, axis=1))


def _balanced_error(table: Array, right: Floats) -> float:
    """From the chance of being called right, for each cell of the table that has samples."""
    weights = (table / table.sum(axis=0))[np.nonzero(table)]
    return max(round(float(1 - weights @ right / table.shape[1]), 12), 0.0)


def _p_value(statistics: Floats) -> float:
    return float(np.mean(statistics >= statistics[0] * (1 - 1e-12)))
