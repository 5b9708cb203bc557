"""Dividing training samples into folds for cross-validation."""

import numpy as np

from seqplan_workers.arrays import Indices, Labels, Mask
from seqplan_workers.numerics.keys import generator


def stratified_folds(
    labels: Labels, folds: int, key: int, groups: Indices | None = None
) -> Indices:
    """Give each sample a fold, numbered from 0, spreading each class evenly and keeping groups.

    There are fewer folds than asked for if the smallest class has fewer samples, or groups. There
    are more if one fold would otherwise hold all of a class, and leave it none to train on.
    """
    group_of = (
        np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
    )
    classes = max(int(labels.max()) + 1, 2)
    cells = np.bincount(group_of * classes + labels, minlength=(group_of.max() + 1) * classes)
    members = cells.reshape(-1, classes)  # group × class
    folds = max(1, min(folds, int(np.count_nonzero(members, axis=0).min())))
    # Deal the groups out in turn, in the order of their mean class. Each class thus lies in one
    # unbroken run, which reaches every fold, unless groups mix three or more classes.
    sizes = members.sum(axis=1)
    order = np.lexsort((generator(key).random(len(sizes)), members @ np.arange(classes) / sizes))
    turns = np.argsort(order)
    while groups is not None and folds > 1 and _confines_a_class(turns % folds, members > 0):
        folds += 1
    return (turns % folds)[group_of]


def _confines_a_class(fold_of_group: Indices, present: Mask) -> bool:
    return not all(np.ptp(fold_of_group[groups]) for groups in present.T)
