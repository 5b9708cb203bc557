"""Classifiers that work in log odds, and the class weights that all classifiers share.

Log odds have a column for each class after the first, and set it against class 0.
"""

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Labels, as_labels
from seqplan_workers.classifiers.base import Predictor
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.errors import FitError
from seqplan_workers.numerics.leaders import leaders

NO_TRAINING_SAMPLE = "a class has no training sample"

_CERTAIN = 23.0  # log odds at which a probability is within 1e-10 of 0 or 1
_JUST_OVER_1 = 1 + 2.0**-52


def class_counts(labels: Labels) -> Indices:
    """Return each class's size, or refuse to learn without a class."""
    return np.array(_sizes(labels))


def _sizes(labels: Labels) -> tuple[int, ...]:
    return _counted(as_labels(labels).tobytes())


@lru_cache(maxsize=16)  # fit after fit asks about the same labels
def _counted(labels: bytes) -> tuple[int, ...]:
    sizes = tuple(np.bincount(np.frombuffer(labels, np.int8), minlength=2).tolist())
    if not all(sizes):
        raise FitError(NO_TRAINING_SAMPLE)
    return sizes


def class_means(values: Floats, labels: Labels) -> Floats:
    """Class × column, for a few columns."""
    return (np.array([np.bincount(labels, column) for column in values.T]) / np.bincount(labels)).T


def class_weights(labels: Labels, balanced: bool) -> Floats:
    """Return the weight of a sample of each class. Over the samples they average 1."""
    sizes = _sizes(labels)
    return np.array([len(labels) / len(sizes) / size if balanced else 1.0 for size in sizes])


def whole_weights(labels: Labels, balanced: bool) -> Floats:
    """Return `class_weights` scaled to whole numbers, so that ties are exact."""
    sizes = _sizes(labels)
    common = math.lcm(*sizes)
    return np.array([common // size if balanced else 1 for size in sizes], dtype=np.float64)


def sample_weights(labels: Labels, balanced: bool) -> Floats:
    return class_weights(labels, balanced).take(labels)


def prior_log_odds(labels: Labels, balanced: bool) -> Floats:
    first, *later = _sizes(labels)
    return np.zeros(len(later)) if balanced else np.log(np.divide(later, first))


def against_class_0(scores: Floats) -> Floats:
    """Turn a column for each class into log odds. A lone column is log odds already."""
    return scores if scores.shape[-1] == 1 else scores[..., 1:] - scores[..., :1]


def with_class_0(log_odds: Floats) -> Floats:
    """Put class 0's log odds against itself in front."""
    return np.concatenate([np.zeros((*log_odds.shape[:-1], 1)), log_odds], axis=-1)


def classes_from(log_odds: Floats) -> Labels:
    if log_odds.shape[1] == 1:
        return (log_odds[:, 0] > 0).view(np.int8)
    return leaders(with_class_0(log_odds))


def probabilities_from(log_odds: Floats) -> Floats:
    """Apply the softmax function, keeping the order and the leader that rounding would lose."""
    return _softmax(np.ascontiguousarray(with_class_0(log_odds)))


@inlined
def _odds_behind(gap: float) -> float:
    """exp(-gap), but from 1e-10 on it falls as 1/gap, so that AUC can rank confident scores."""
    return math.exp(-gap) if gap < _CERTAIN else math.exp(-_CERTAIN) * _CERTAIN / gap


@kernel
def _softmax(scores: Floats) -> Floats:
    """It works in place."""
    samples, classes = scores.shape
    for row in range(samples):
        leader = 0
        for label in range(1, classes):
            leader = label if scores[row, label] > scores[row, leader] else leader
        behind = least = 0.0
        for other in range(classes - 1):
            label = other + (other >= leader)
            scores[row, label] = _odds_behind(scores[row, leader] - scores[row, label])
            behind += scores[row, label]
        for other in range(classes - 1):
            label = other + (other >= leader)
            scores[row, label] /= 1 + behind
            least = max(least, scores[row, label] * (_JUST_OVER_1 if label < leader else 1.0))
        scores[row, leader] = max(1 - behind / (1 + behind), least)
    return scores


class OddsPredictor(Predictor):
    """A predictor whose scores are log odds."""

    @abstractmethod
    def log_odds(self, values: Floats) -> Floats:
        """Return samples × the later classes' log odds against class 0."""

    def probabilities(self, values: Floats) -> Floats:
        return probabilities_from(self.log_odds(values))

    def classes(self, values: Floats) -> Labels:
        return classes_from(self.log_odds(values))


@dataclass
class Hyperplane(OddsPredictor):
    """Log odds that are linear in the genes."""

    slopes: Floats  # gene × later class
    intercepts: Floats
    fallbacks: tuple[str, ...] = ()

    @classmethod
    def of_scores(cls, slopes: Floats, intercepts: Floats) -> Self:
        """From a linear score for each class, or from the one score of two classes."""
        return cls(against_class_0(slopes), against_class_0(intercepts))

    def log_odds(self, values: Floats) -> Floats:
        return values @ self.slopes + self.intercepts

    def classes(self, values: Floats) -> Labels:
        if len(self.intercepts) > 1:
            return super().classes(values)
        return ((values @ self.slopes).ravel() > -self.intercepts.item()).view(np.int8)

    def linear_form(self) -> tuple[Floats, Floats]:
        return self.slopes, self.intercepts
