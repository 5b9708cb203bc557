"""The random forest."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import Field

from seqplan_workers.arrays import Array, Floats, Labels
from seqplan_workers.classifiers.base import Classifier, Predictor, Training
from seqplan_workers.classifiers.distances import by_gene
from seqplan_workers.classifiers.odds import class_weights
from seqplan_workers.classifiers.splits import rank_genes
from seqplan_workers.classifiers.trees import BALANCED_BOOTSTRAP, BOOTSTRAP, NODE, Growth, Trees
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.numerics.leaders import leaders

_STAND = 64  # trees grown at a time; a vote that is already decided needs no more


class Forest(Classifier):
    """A random forest: many trees vote, each grown in full on a bootstrap of the samples."""

    name = "forest"
    title = "Random forest"
    citation = "Breiman L (2001). Random forests. Machine Learning 45:5-32."

    trees: int = Field(500, ge=1, le=10_000)
    """How many trees vote."""
    mtry: int | None = Field(None, ge=1, le=1_000_000)
    """How many random genes compete at each split; at most all of them. Left out, it is the square
    root of the number of genes, or chosen by `tuning: cv`."""
    search: Literal["wide", "caret"] = "wide"
    """The values of `mtry` that `tuning: cv` tries: half to four times that square root, or three
    from 2 to all genes as in R's caret."""

    def kept_bytes(self, samples: int, genes: int, classes: int) -> int:
        """On pure noise, a tree has about two nodes for every three samples of two classes, and
        under four for three of many."""
        return self.trees * (4 * samples * (classes - 1) // (3 * classes) + 2) * NODE.itemsize

    def working_bytes(self, samples: int, genes: int, classes: int) -> int:
        return super().working_bytes(samples, genes, classes) + _STAND * 2 * samples * NODE.itemsize

    def fit(self, training: Training) -> "Voters":
        return Voters(
            list(self._stands(training, rank_genes(by_gene(training.values)))), self.trees
        )

    def candidates(self, training: Training) -> Sequence[Self]:
        if self.mtry is not None:
            return [self]
        genes = training.values.shape[1]
        if self.search == "wide":
            tries = [int(math.isqrt(genes) * factor) for factor in (0.5, 1, 2, 4)]
        else:
            tries = [2, (2 + genes) // 2 if genes < 500 else math.isqrt(2 * genes), genes]
        possible = sorted({min(max(mtry, 1), genes) for mtry in tries})
        return [self.model_copy(update={"mtry": mtry}) for mtry in possible]

    def try_grid(self, grid: Sequence[Self], fold: Training, held_out: Floats) -> list[Labels]:
        ranks, new = rank_genes(by_gene(fold.values)), by_gene(held_out)
        return [_majority(each._stands(fold, ranks), each.trees, new) for each in grid]

    def _stands(self, training: Training, ranks: Array) -> Iterator[Trees]:
        weights = class_weights(training.labels, balanced=False)
        values = by_gene(training.values)
        sampling = BALANCED_BOOTSTRAP if training.balanced else BOOTSTRAP
        growth = Growth(sampling, self.mtry or math.isqrt(len(values)), 2, 1)
        for first in range(0, self.trees, _STAND):
            count, key = min(_STAND, self.trees - first), derive_key(training.key, "trees", first)
            yield Trees.grow(values, ranks, training.labels, weights, growth, count, key)


@dataclass
class Voters(Predictor):
    """A grown forest."""

    stands: list[Trees]
    trees: int

    def probabilities(self, values: Floats) -> Floats:
        new = by_gene(values)
        return sum((stand.votes(new) for stand in self.stands), np.zeros(1)).T / self.trees

    def classes(self, values: Floats) -> Labels:
        return _majority(self.stands, self.trees, by_gene(values))


def _majority(stands: Iterable[Trees], trees: int, new: Floats) -> Labels:
    """Count votes until the remaining trees could change no sample's class."""
    votes, remaining = np.zeros(1), trees
    for stand in stands:
        votes = votes + stand.votes(new)
        remaining -= len(stand.roots)
        if np.count_nonzero(votes + remaining >= votes.max(axis=0)) == new.shape[1]:
            break
    return leaders(votes.T / trees)
