"""The default pipelines' formulas for two classes, as a careful user would write them in NumPy."""

import numpy as np

from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.selections.expressed import expressed


def _moments(values: Floats, labels: Labels) -> tuple[Floats, Floats, Floats]:
    """Return the middle of the class means, t² times the variance, and the pooled variance."""
    first, second = values[labels == 0], values[labels == 1]
    means = first.mean(axis=0), second.mean(axis=0)
    first -= means[0]
    second -= means[1]
    squares = np.einsum("ij,ij->j", first, first) + np.einsum("ij,ij->j", second, second)
    contrast = len(first) * len(second) / len(labels) * (means[1] - means[0]) ** 2
    return (means[0] + means[1]) / 2, contrast, squares / (len(labels) - 2)


def moderated_t(values: Floats, labels: Labels, reads: Floats) -> Floats:
    _, contrast, variance = _moments(values, labels)
    added = 0.2 * np.median(variance[expressed(reads)])
    return contrast / (variance + added) * reads / (reads + 3)


def by_evidence(values: Floats, labels: Labels) -> tuple[Floats, Floats]:
    """Return ridge's centre and scale for each gene, which give a total variance of 1."""
    middle, contrast, variance = _moments(values, labels)
    moderated = variance + np.median(variance)
    squares = (1 + contrast / moderated) / moderated
    return middle, np.sqrt(squares / (squares @ (variance + contrast / len(labels))))
