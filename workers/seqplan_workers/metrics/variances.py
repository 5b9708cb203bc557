"""How much a metric varies between test sets, for one classifier."""

from seqplan_workers.arrays import Floats


def pooled_share(values: Floats, negatives: int, positives: int) -> Floats:
    return _share(values, negatives + positives)


def share_of_positives(values: Floats, negatives: int, positives: int) -> Floats:
    return _share(values, positives)


def share_of_negatives(values: Floats, negatives: int, positives: int) -> Floats:
    return _share(values, negatives)


def balanced_share(values: Floats, negatives: int, positives: int) -> Floats:
    return _share(values, 4 / (1 / negatives + 1 / positives))


def ks(values: Floats, negatives: int, positives: int) -> Floats:
    """KS is 1 - 2 × the balanced error at the best threshold."""
    return 4 * balanced_share((1 - values) / 2, negatives, positives)


def auc(values: Floats, negatives: int, positives: int) -> Floats:
    """Hanley and McNeil (1982), in the symmetric form of Newcombe (2006)."""
    others = (negatives + positives) / 2 - 1
    ties = (1 - values) / (2 - values) + values / (1 + values)
    return values * (1 - values) * (1 + others * ties) / (negatives * positives)


def _share(values: Floats, samples: float) -> Floats:
    """The unbiased estimate of a binomial share's variance."""
    return values * (1 - values) / max(samples - 1, 1)
