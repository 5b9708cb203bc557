"""One pruned classification tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import Field

from seqplan_workers.arrays import Array, Floats, Labels
from seqplan_workers.classifiers.base import Classifier, Predictor, Training
from seqplan_workers.classifiers.distances import by_gene
from seqplan_workers.classifiers.odds import whole_weights
from seqplan_workers.classifiers.splits import rank_genes
from seqplan_workers.classifiers.trees import EVERY_SAMPLE, LEAF, Growth, Trees
from seqplan_workers.compiled import kernel

TOO_FEW_TO_SPLIT = "CART had too few training samples for its node sizes, so it made no split"

_USUAL_COMPLEXITY = 0.01
_WIDE_COMPLEXITIES = (0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.0)
_CARET_TRIES = 3


class Cart(Classifier):
    """A decision tree: yes-or-no questions about single genes, pruned to those that earn their
    place."""

    name = "cart"
    title = "CART"
    citation = (
        "Breiman L, Friedman JH, Olshen RA, Stone CJ (1984). "
        "Classification and Regression Trees. Wadsworth."
    )

    complexity: float | None = Field(None, ge=0, le=1)
    """A split is kept only if it removes more than this share of the errors made with no tree
    (rpart's cp). Left out, it is 0.01, or chosen by `tuning: cv`."""
    min_split: int = Field(6, ge=2, le=100_000)
    """The fewest samples in a node that may be split. R's rpart has 20."""
    min_leaf: int = Field(3, ge=1, le=100_000)
    """The fewest samples in a leaf. R's rpart has 7."""
    search: Literal["wide", "caret"] = "wide"
    """The complexities that `tuning: cv` tries: eight from 0.5 to 0, or the three largest at which
    the tree changes, as in R's caret."""

    def fit(self, training: Training) -> "PrunedTree":
        tree = self._pruned(*self._grow(training))
        if len(training.labels) < max(self.min_split, 2 * self.min_leaf):
            tree.fallbacks = (TOO_FEW_TO_SPLIT,)
        return tree

    def candidates(self, training: Training) -> Sequence[Self]:
        if self.complexity is not None:
            return [self]
        tries: Sequence[float] = _WIDE_COMPLEXITIES
        if self.search == "caret":
            steps = np.unique(self._grow(training)[1])
            if len(steps) < _CARET_TRIES:
                steps = np.unique(np.linspace(0, steps[-1], _CARET_TRIES))
            tries = steps[::-1][:_CARET_TRIES].tolist()
        return [self.model_copy(update={"complexity": value}) for value in tries]

    def try_grid(self, grid: Sequence[Self], fold: Training, held_out: Floats) -> list[Labels]:
        grown = self._grow(fold)
        return [each._pruned(*grown).classes(held_out) for each in grid]

    def _grow(self, training: Training) -> tuple[Trees, Floats]:
        """Return the full tree, and the complexity at which each of its nodes becomes a leaf."""
        weights = whole_weights(training.labels, training.balanced)
        values = by_gene(training.values)
        growth = Growth(EVERY_SAMPLE, len(values), self.min_split, self.min_leaf)
        tree = Trees.grow(values, rank_genes(values), training.labels, weights, growth, 1, 0)
        return tree, _complexities(tree.nodes, tree.weights)

    def _pruned(self, tree: Trees, complexities: Floats) -> "PrunedTree":
        least = _USUAL_COMPLEXITY if self.complexity is None else self.complexity
        nodes = tree.nodes.copy()
        nodes["child"][complexities <= least] = LEAF
        return PrunedTree(tree._replace(nodes=nodes))


@dataclass
class PrunedTree(Predictor):
    """A sample's probabilities are the classes' shares in its leaf."""

    tree: Trees

    def probabilities(self, values: Floats) -> Floats:
        return self.tree.votes(by_gene(values)).T


@kernel
def _complexities(nodes: Array, weights: Floats) -> Floats:
    """Weakest-link pruning on weighted errors (Breiman and others 1984, section 3.3)."""
    count = len(nodes)
    own_errors, errors, splits = np.empty(count), np.empty(count), np.empty(count)
    found, worth = np.empty(count), np.empty(count)
    for index in range(count):
        in_node = weights[nodes[index].outcome]
        own_errors[index] = in_node.sum() - in_node.max()
        found[index] = 0.0 if nodes[index].child == LEAF else np.inf
    while found[0] == np.inf:
        weakest = np.inf
        for index in range(count - 1, -1, -1):
            errors[index], splits[index] = own_errors[index], 0
            if found[index] == np.inf:
                child = nodes[index].child
                errors[index] = errors[child] + errors[child + 1]
                splits[index] = 1 + splits[child] + splits[child + 1]
                saved = max(own_errors[index] - errors[index], 0.0)
                worth[index] = saved / (splits[index] * own_errors[0])
                weakest = min(weakest, worth[index])
        for index in range(count):
            if found[index] == np.inf and worth[index] == weakest:
                found[index] = weakest
            child = nodes[index].child
            if child != LEAF:  # a branch goes with its parent
                found[child] = min(found[child], found[index])
                found[child + 1] = min(found[child + 1], found[index])
    return found
