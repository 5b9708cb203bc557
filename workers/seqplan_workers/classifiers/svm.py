"""The support vector machine."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import combinations
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from seqplan_workers.arrays import FLOAT_BYTES, Floats, Indices, Labels, Mask
from seqplan_workers.classifiers.base import Classifier, Training
from seqplan_workers.classifiers.calibration import fit_sigmoid
from seqplan_workers.classifiers.distances import Landmarks, by_gene
from seqplan_workers.classifiers.folds import stratified_folds
from seqplan_workers.classifiers.odds import (
    OddsPredictor,
    against_class_0,
    class_weights,
    classes_from,
)
from seqplan_workers.classifiers.rbf import distances_to_rbf, products_to_rbf, sigest_gamma
from seqplan_workers.classifiers.screening import DOUBTFUL, MOST_GENES, screen_margins
from seqplan_workers.classifiers.smo import solve_dual
from seqplan_workers.compiled import kernel
from seqplan_workers.numerics.keys import derive_key

_CARET_COSTS = (0.25, 0.5, 1.0)
_WIDE_COSTS = {"rbf": (0.25, 1.0, 4.0, 16.0, 64.0), "linear": (0.001, 0.01, 0.1, 1.0)}
_INNER_FOLDS = {"margin": 5, "platt": 3}
_LEAST_SLOPE = 1e-3  # held-out margins that point the wrong way give probabilities near 0.5


class Svm(Classifier):
    """A support vector machine: the widest margin between the classes, curved or flat.

    More than two classes are set against each other in pairs.
    """

    name = "svm"
    title = "SVM"
    citation = "Cortes C, Vapnik V (1995). Support-vector networks. Machine Learning 20:273-297."
    needs_scaling = True

    kernel: Literal["rbf", "linear"] = "rbf"
    """`rbf` draws a curved boundary, and `linear` a flat one."""
    cost: float | None = Field(None, ge=1e-6, le=1e4)
    """The penalty for a training sample inside the margin. Left out, it is 1, or chosen by
    `tuning: cv`."""
    gamma: float | None = Field(None, ge=1e-9, le=1e3)
    """γ in the RBF kernel exp(-γ · squared distance). Left out, `gamma_rule` sets it."""
    gamma_rule: Literal["features", "sigest"] = "features"
    """`features` makes γ one over the number of genes. `sigest` takes it from the distances
    between training samples, as R's kernlab does."""
    calibration: Literal["margin", "platt"] = "margin"
    """With `margin`, the side of the boundary decides the class, and probabilities agree with it.
    With `platt`, fitted probabilities decide the class, as in R's kernlab."""
    search: Literal["wide", "caret"] = "wide"
    """The costs that `tuning: cv` tries: a wide range, or 0.25, 0.5 and 1 as in R's caret."""

    @model_validator(mode="after")
    def _gamma_is_used(self) -> Self:
        has_rule = self.gamma_rule != "features"
        if self.kernel == "linear" and (self.gamma is not None or has_rule):
            raise ValueError("a linear kernel has no gamma; remove gamma and gamma_rule")
        if self.gamma is not None and has_rule:
            raise ValueError("give gamma or gamma_rule, not both")
        return self

    def kept_bytes(self, samples: int, genes: int, classes: int) -> int:
        squares = samples**2 * (1 if classes == 2 else 3)  # the pairs have copies of their parts
        own = squares + samples * genes + (samples + genes) * classes**2 // 2
        return super().kept_bytes(samples, genes, classes) + FLOAT_BYTES * own

    def working_bytes(self, samples: int, genes: int, classes: int) -> int:
        return FLOAT_BYTES * samples**2 * (3 if self.gamma_rule == "sigest" else 1)

    def fit(self, training: Training) -> "Machine":
        return Machine(_Problem(self, training), self.cost or 1.0)

    def candidates(self, training: Training) -> Sequence[Self]:
        if self.cost is not None:
            return [self]
        costs = _CARET_COSTS if self.search == "caret" else _WIDE_COSTS[self.kernel]
        return [self.model_copy(update={"cost": cost}) for cost in costs]

    def try_grid(self, grid: Sequence[Self], fold: Training, held_out: Floats) -> list[Labels]:
        problem = _Problem(self, fold)
        machines = [Machine(problem, each.cost or 1.0) for each in grid]
        sums = problem.kernel_sums(np.hstack([each.weights for each in machines]))(held_out)
        return [
            each.decide(columns + each.intercepts)
            for each, columns in zip(machines, np.hsplit(sums, len(grid)), strict=True)
        ]


class _Pair(NamedTuple):
    """The training samples of two classes. The later class is labelled 1."""

    rows: Indices | slice
    labels: Labels
    products: Floats


class _Problem:
    """The training samples under one kernel: what fits at every cost share."""

    def __init__(self, settings: Svm, training: Training) -> None:
        self.training, self.calibration = training, settings.calibration
        weights = class_weights(training.labels, training.balanced)
        self.classes, self.importance = len(weights), weights.take(training.labels)
        self.products = training.values @ training.values.T
        self.gamma: float | None = None
        if settings.kernel == "rbf":
            estimate = sigest_gamma(self.products) if settings.gamma_rule == "sigest" else None
            self.gamma = settings.gamma or estimate or 1 / training.values.shape[1]
            products_to_rbf(self.products, self.gamma)
        self.pairs = [self._pair(*each) for each in combinations(range(self.classes), 2)]

    def _pair(self, earlier: int, later: int) -> _Pair:
        labels = self.training.labels
        if self.classes == 2:
            return _Pair(slice(None), labels, self.products)
        (rows,) = ((labels == earlier) | (labels == later)).nonzero()
        products = self.products.take(rows, axis=0).take(rows, axis=1)
        return _Pair(rows, (labels[rows] == later).view(np.int8), products)

    @cached_property
    def inner_folds(self) -> list[Mask]:
        """The samples that each fold holds out; none, if a class has a single sample or group."""
        labels, groups = self.training.labels, self.training.groups
        key = derive_key(self.training.key, "calibration")
        folds = stratified_folds(labels, _INNER_FOLDS[self.calibration], key, groups)
        return [folds == fold for fold in range(folds.max() + 1)] if folds.any() else []

    def kernel_sums(self, weights: Floats) -> Callable[[Floats], Floats]:
        """Return what sums new samples' kernel values, by each column of weights."""
        known, gamma = self.training.values, self.gamma
        if gamma is None:
            slopes = known.T @ weights
            return lambda new: new @ slopes
        support = weights.any(axis=1)
        if 0 < np.count_nonzero(support) < 0.8 * len(known):  # otherwise the copy costs more
            known, weights = known[support], weights[support]

        def weighted_sums(distances: Floats) -> Floats:
            distances_to_rbf(distances, gamma)
            return distances @ weights

        return partial(Landmarks(known).reduce_distances, reduce=weighted_sums)


class Machine(OddsPredictor):
    """A fitted SVM for each pair of classes. Their calibration is fitted when first needed."""

    def __init__(self, problem: _Problem, cost: float) -> None:
        self.problem, self.costs = problem, cost * problem.importance
        self.weights = np.zeros((len(self.costs), len(problem.pairs)))
        self.intercepts = np.empty(len(problem.pairs))
        for place, (rows, labels, products) in enumerate(problem.pairs):
            weights, self.intercepts[place], converged = solve_dual(
                products, labels, self.costs[rows]
            )
            self.weights[rows, place] = weights
            if not converged:
                self.fallbacks = ("the SVM stopped before converging",)

    def margins(self, values: Floats) -> Floats:
        """Return samples × pairs: positive on the later class's side, and ±1 at the margin."""
        return self._kernel_sums(values) + self.intercepts

    def log_odds(self, values: Floats) -> Floats:
        slopes, shifts = self._sigmoids
        return self._coupled(slopes * self.margins(values) + shifts)

    def unscaled_log_odds(self, values: Floats) -> Floats:
        """The one slope of `margin` takes five more fits."""
        if self.problem.calibration == "platt":
            return self.log_odds(values)
        return self._coupled(self.margins(values))

    def linear_form(self) -> tuple[Floats, Floats] | None:
        if self.problem.gamma is not None or self.problem.classes > 2:
            return None
        slope, shift = self._sigmoids
        slopes = self.problem.training.values.T @ self.weights
        return slope * slopes, slope * self.intercepts + shift

    def decide(self, margins: Floats) -> Labels:
        if self.problem.calibration == "platt":
            margins = self._sigmoids[0] * margins + self._sigmoids[1]
        return classes_from(self._coupled(margins))

    def classes(self, values: Floats) -> Labels:
        problem, gamma = self.problem, self.problem.gamma
        screens = problem.classes == 2 and problem.calibration == "margin"
        if gamma is None or not screens or values.shape[1] > MOST_GENES:
            return self.decide(self.margins(values))
        known, weights = by_gene(problem.training.values), self.weights.ravel()
        sides = screen_margins(known, weights, self.intercepts[0], gamma, by_gene(values))
        (doubtful,) = (sides == DOUBTFUL).nonzero()
        if len(doubtful):
            sides[doubtful] = self.decide(self.margins(values[doubtful]))
        return sides.astype(np.int8)

    def _coupled(self, by_pair: Floats) -> Floats:
        classes = self.problem.classes
        return by_pair if classes == 2 else against_class_0(_worst_defeats(by_pair, classes))

    @cached_property
    def _kernel_sums(self) -> Callable[[Floats], Floats]:
        return self.problem.kernel_sums(self.weights)

    @cached_property
    def _sigmoids(self) -> tuple[Floats | float, Floats | float]:
        """Platt's for each pair, or else one slope for all, which changes no sample's class."""
        problem = self.problem
        held_out = [
            (self._held_out_margins(place), pair.labels, problem.importance[pair.rows])
            for place, pair in enumerate(problem.pairs)
        ]
        if problem.calibration == "platt":
            slopes, shifts = np.transpose([fit_sigmoid(*each, True) for each in held_out])
            if slopes.min() < 0:  # kernlab keeps such a fit, and this setting exists to copy it
                self.fallbacks += ("Platt's fit turned the SVM's answers round, as it does in R",)
            return slopes, shifts
        margins, labels, weights = map(np.concatenate, zip(*held_out, strict=True))
        slope, _ = fit_sigmoid(margins, labels, weights / (problem.classes - 1), False)
        return max(slope, _LEAST_SLOPE), 0.0

    def _held_out_margins(self, place: int) -> Floats:
        rows, labels, products = self.problem.pairs[place]
        margins = products @ self.weights[rows, place] + self.intercepts[place]
        for fold in self.problem.inner_folds:
            held_out = fold[rows]
            weights, intercept, _ = solve_dual(products, labels, self.costs[rows] * ~held_out)
            margins[held_out] = products[held_out] @ weights + intercept
        return margins


@kernel
def _worst_defeats(by_pair: Floats, classes: int) -> Floats:
    """Score each class by its lowest log odds against any class, itself included.

    A class that beats all others leads, as it does by votes. Pairs whose log odds agree with one
    another give back exactly those log odds.
    """
    scores = np.zeros((len(by_pair), classes))
    for sample in range(len(by_pair)):
        pair = 0
        for earlier in range(classes):
            for later in range(earlier + 1, classes):
                scores[sample, later] = min(scores[sample, later], by_pair[sample, pair])
                scores[sample, earlier] = min(scores[sample, earlier], -by_pair[sample, pair])
                pair += 1
    return scores
