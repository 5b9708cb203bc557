"""k nearest neighbours."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field

from seqplan_workers.arrays import Array, Floats, Labels, indicators
from seqplan_workers.classifiers.base import Classifier, Predictor, Training
from seqplan_workers.classifiers.distances import Landmarks, by_gene
from seqplan_workers.classifiers.odds import class_counts, whole_weights
from seqplan_workers.classifiers.screening import DOUBTFUL, MOST_GENES, screen_votes
from seqplan_workers.compiled import kernel
from seqplan_workers.errors import FitError
from seqplan_workers.numerics.leaders import leaders

_USUAL_K = 3
_CHOICES_OF_K = (21, 15, 11, 9, 7, 5, 3, 1)
_MOST_SCREENED_K = 32  # the screen's cost grows with k
_TIE = 1e-11  # distances this close, relative to their size, differ by rounding only


class Knn(Classifier):
    """k nearest neighbours: the most similar training samples vote."""

    name = "knn"
    title = "k-NN"
    citation = (
        "Cover T, Hart P (1967). Nearest neighbor pattern classification. "
        "IEEE Transactions on Information Theory 13:21-27."
    )
    needs_scaling = True

    k: int | None = Field(None, ge=1, le=1000)
    """How many neighbours vote. Left out, it is 3, or chosen by `tuning: cv`."""

    def fewest_samples(self) -> int:
        return max(self.k or _USUAL_K, 2)

    def fit(self, training: Training) -> "Neighbours":
        k = self.k or _USUAL_K
        if k > len(training.labels):
            raise FitError("k-NN has fewer training samples than k")
        return Neighbours(training, k)

    def candidates(self, training: Training) -> Sequence[Self]:
        if self.k is not None:
            return [self]
        # A fold keeps about half of the samples at least, and the smallest class can still win.
        most = max(int(class_counts(training.labels).min()) - 1, 1)
        return [self.model_copy(update={"k": k}) for k in _CHOICES_OF_K if k <= most]

    def try_grid(self, grid: Sequence[Self], fold: Training, held_out: Floats) -> list[Labels]:
        fits = [Neighbours(fold, min(each.k or _USUAL_K, len(fold.labels))) for each in grid]
        nearest = max(fits, key=lambda fit: fit.k).nearest_labels(held_out)
        votes = indicators(nearest, fold.classes).cumsum(axis=1)
        return [leaders(votes[:, fit.k - 1] * fit.weights) for fit in fits]


class Neighbours(Predictor):
    """The training samples, and what a vote for each class weighs."""

    def __init__(self, training: Training, k: int) -> None:
        self.known, self.labels, self.k = training.values, training.labels, k
        self.weights = whole_weights(training.labels, training.balanced)

    def probabilities(self, values: Floats) -> Floats:
        return _shares(self._later_votes(values, 1, self.k), self.k, self.weights)

    def classes(self, values: Floats) -> Labels:
        if len(self.weights) > 2:
            return super().classes(values)
        # Of two classes, it is enough to know whether class 1 has the votes that it needs.
        against, towards = self.weights.tolist()
        needed = int(self.k * against // (against + towards)) + 1
        return (self._later_votes(values, needed, needed)[0] >= needed).view(np.int8)

    def nearest_labels(self, values: Floats) -> Labels:
        """Return samples × k labels, nearest first."""
        return self._landmarks.reduce_distances(
            values, lambda distances: _pick_nearest(distances, self.labels, self.k)
        )

    def _later_votes(self, values: Floats, fewest: int, most: int) -> Array:
        """Count the votes of each class after class 0, as class × sample. Counts outside
        [fewest - 1, most] may be clipped."""
        if values.shape[1] > MOST_GENES or self.k > _MOST_SCREENED_K:
            return self._exact_votes(values)
        votes = screen_votes(
            by_gene(self.known),
            self.labels,
            len(self.weights),
            by_gene(values),
            self.k,
            fewest,
            most,
        )
        (doubtful,) = (votes[0] == DOUBTFUL).nonzero()
        if len(doubtful):
            votes[:, doubtful] = self._exact_votes(values[doubtful])
        return votes

    def _exact_votes(self, values: Floats) -> Array:
        nearest = self.nearest_labels(values).T
        later = range(1, len(self.weights))
        return np.array([np.count_nonzero(nearest == label, axis=0) for label in later], np.int32)

    @cached_property
    def _landmarks(self) -> Landmarks:
        return Landmarks(self.known)


@kernel
def _shares(later_votes: Array, k: int, weights: Floats) -> Floats:
    """Return sample × class: the share of the votes, by weight."""
    shares = np.empty((later_votes.shape[1], len(weights)))
    for sample in range(len(shares)):
        left, total = k, 0.0
        for label in range(len(weights) - 1, -1, -1):
            votes = later_votes[label - 1, sample] if label else left
            shares[sample, label] = votes * weights[label]
            left, total = left - votes, total + votes * weights[label]
        for label in range(len(weights)):
            shares[sample, label] /= total
    return shares


@kernel
def _pick_nearest(distances: Floats, labels: Labels, k: int) -> Labels:
    """Return the labels of each row's k nearest, nearest first. Ties go to the lowest index."""
    nearest = np.zeros((len(distances), k), np.int8)
    held = np.empty(k)
    for row in range(len(distances)):
        held[:] = np.inf
        for sample in range(len(labels)):
            distance = distances[row, sample]
            beaten = distance + _TIE * (1 + distance)
            if beaten < held[k - 1]:
                place = k - 1
                while place > 0 and beaten < held[place - 1]:
                    held[place], nearest[row, place] = held[place - 1], nearest[row, place - 1]
                    place -= 1
                held[place], nearest[row, place] = distance, labels[sample]
    return nearest
