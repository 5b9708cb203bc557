"""How much a metric varies between test sets, for one classifier."""

import math

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.evaluation import ClassSizes


def pooled_share(values: Floats, test: ClassSizes) -> Floats:
    return _share(values, sum(test))


def balanced_share(values: Floats, test: ClassSizes) -> Floats:
    return _share(values, len(test) ** 2 / sum(1 / size for size in test))


def share_of_positives(values: Floats, test: ClassSizes) -> Floats:
    return _share(values, test[1]) if len(test) == 2 else balanced_share(values, test)


def share_of_negatives(values: Floats, test: ClassSizes) -> Floats:
    """With more than two classes, each mistake is a false alarm for one of the K - 1 others."""
    if len(test) == 2:
        return _share(values, test[0])
    others = len(test) - 1
    return balanced_share(np.minimum((1 - values) * others, 1), test) / others**2


def worst_share(values: Floats, test: ClassSizes) -> Floats:
    """The least of K equal shares varies about 1/√K as much as one. A clear worst varies more, so
    this leaves some noise in, which errs on the side of a wider range."""
    return _share(values, sum(test) / len(test)) / math.sqrt(len(test))


def ks(values: Floats, test: ClassSizes) -> Floats:
    """KS is 1 - 2 × the balanced error at the best threshold."""
    return 4 * balanced_share((1 - values) / 2, test)


def auc(values: Floats, test: ClassSizes) -> Floats:
    """Hanley and McNeil (1982), in the symmetric form of Newcombe (2006).

    The K classes' areas share their samples, and are worth about K - 1 independent ones.
    """
    ties = (1 - values) / (2 - values) + values / (1 + values)
    inverse_pairs = sum(1 / (size * (sum(test) - size)) for size in test) / len(test)
    each = values * (1 - values) * (1 + (sum(test) / 2 - 1) * ties) * inverse_pairs
    return each / (len(test) - 1)


def _share(values: Floats, samples: float) -> Floats:
    """The unbiased estimate of a binomial share's variance."""
    return values * (1 - values) / max(samples - 1, 1)
