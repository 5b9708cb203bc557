"""Dividing training samples into folds for cross-validation."""

import numpy as np

from seqplan_workers.arrays import Indices, Labels
from seqplan_workers.numerics.keys import generator


def stratified_folds(
    labels: Labels, folds: int, key: int, groups: Indices | None = None
) -> Indices:
    """Give each sample a fold, numbered from 0, spreading each class evenly and keeping groups.

    There are fewer folds than asked for if the smaller class has fewer samples, or groups.
    """
    group_of = (
        np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
    )
    sizes = np.bincount(group_of)
    positives = np.bincount(group_of, weights=labels)
    in_rarer_class = int(min(np.count_nonzero(positives), np.count_nonzero(positives < sizes)))
    folds = max(1, min(folds, in_rarer_class))
    # Deal the groups out in turn: all-negative ones, then mixed, then all-positive. Each class
    # thus lies in one unbroken run, which reaches every fold.
    order = np.lexsort((generator(key).random(len(sizes)), positives / sizes))
    fold_of_group = np.empty(len(sizes), dtype=np.int64)
    fold_of_group[order] = np.arange(len(sizes)) % folds
    return fold_of_group[group_of]
