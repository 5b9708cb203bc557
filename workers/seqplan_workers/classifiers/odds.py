"""Classifiers that work in log odds, and the class weights that all classifiers share."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.classifiers.base import Predictor
from seqplan_workers.errors import FitError

_CERTAIN = 23.0  # log odds at which a probability is within 1e-10 of 0 or 1
_ABOVE_HALF = np.nextafter(0.5, 1)


def class_counts(labels: Labels) -> tuple[int, int]:
    """Return the sizes of class 0 and class 1, or refuse to learn from one class."""
    positives = int(np.count_nonzero(labels))
    if positives in (0, len(labels)):
        raise FitError("the training samples are all of one class")
    return len(labels) - positives, positives


def class_weights(labels: Labels, balanced: bool) -> tuple[float, float]:
    """Return the weight of a sample of class 0 and of class 1. Over the samples they average 1."""
    negatives, positives = class_counts(labels)
    half = len(labels) / 2
    return (half / negatives, half / positives) if balanced else (1.0, 1.0)


def sample_weights(labels: Labels, balanced: bool) -> Floats:
    negative, positive = class_weights(labels, balanced)
    return np.where(labels, positive, negative)


def prior_log_odds(labels: Labels, balanced: bool) -> float:
    negatives, positives = class_counts(labels)
    return 0.0 if balanced else float(np.log(positives / negatives))


def probabilities_from(log_odds: Floats) -> Floats:
    """Apply the logistic function, keeping the order and the side of 0.5 that rounding would lose.

    Within 1e-10 of 0 or 1 the tail falls as 1/x, so that AUC can still rank confident scores.
    """
    size = np.abs(log_odds)
    tail = _CERTAIN / np.maximum(size, _CERTAIN) / (1 + np.exp(np.minimum(size, _CERTAIN)))
    return np.where(log_odds > 0, np.maximum(1 - tail, _ABOVE_HALF), np.minimum(tail, 0.5))


class OddsPredictor(Predictor):
    """A predictor whose scores are the log odds of class 1."""

    @abstractmethod
    def log_odds(self, values: Floats) -> Floats:
        """Return each sample's log odds of class 1."""

    def probabilities(self, values: Floats) -> Floats:
        return probabilities_from(self.log_odds(values))

    def classes(self, values: Floats) -> Labels:
        return self.log_odds(values) > 0


@dataclass
class Hyperplane(OddsPredictor):
    """Log odds that are linear in the genes."""

    slopes: Floats
    intercept: float
    fallbacks: tuple[str, ...] = ()

    def log_odds(self, values: Floats) -> Floats:
        return values @ self.slopes + self.intercept
