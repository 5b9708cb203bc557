"""The support vector machine."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from seqplan_workers.arrays import FLOAT_BYTES, Floats, Labels
from seqplan_workers.classifiers.base import Classifier, Training
from seqplan_workers.classifiers.calibration import fit_sigmoid
from seqplan_workers.classifiers.distances import Landmarks, by_gene, products_to_distances
from seqplan_workers.classifiers.folds import stratified_folds
from seqplan_workers.classifiers.odds import OddsPredictor, sample_weights
from seqplan_workers.classifiers.rbf import distances_to_rbf, sigest_gamma
from seqplan_workers.classifiers.screening import DOUBTFUL, MOST_GENES, screen_margins
from seqplan_workers.classifiers.smo import solve_dual
from seqplan_workers.numerics.keys import derive_key

_CARET_COSTS = (0.25, 0.5, 1.0)
_WIDE_COSTS = {"rbf": (0.25, 1.0, 4.0, 16.0, 64.0), "linear": (0.001, 0.01, 0.1, 1.0)}
_INNER_FOLDS = {"margin": 5, "platt": 3}
_LEAST_SLOPE = 1e-3  # held-out margins that point the wrong way give probabilities near 0.5


class Svm(Classifier):
    """A support vector machine: the widest margin between the classes, curved or flat."""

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

    def kept_bytes(self, samples: int, genes: int) -> int:
        return super().kept_bytes(samples, genes) + FLOAT_BYTES * samples * (samples + genes)

    def working_bytes(self, samples: int, genes: int) -> int:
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
        sums = problem.kernel_sums(np.array([each.weights for each in machines]).T)(held_out)
        return [
            each.decide(column + each.intercept)
            for each, column in zip(machines, sums.T, strict=True)
        ]


class _Problem:
    """The training samples under one kernel: what fits at every cost share."""

    def __init__(self, settings: Svm, training: Training) -> None:
        self.training, self.calibration = training, settings.calibration
        self.importance = sample_weights(training.labels, training.balanced)
        self.products = training.values @ training.values.T
        self.gamma: float | None = None
        if settings.kernel == "rbf":
            norms = self.products.diagonal().copy()
            products_to_distances(self.products, norms, norms)
            estimate = sigest_gamma(self.products) if settings.gamma_rule == "sigest" else None
            self.gamma = settings.gamma or estimate or 1 / training.values.shape[1]
            distances_to_rbf(self.products, self.gamma)

    @cached_property
    def inner_folds(self) -> list[Labels]:
        """The samples that each fold holds out; none, if a class has a single sample or group."""
        labels, groups = self.training.labels, self.training.groups
        key = derive_key(self.training.key, "calibration")
        folds = stratified_folds(labels, _INNER_FOLDS[self.calibration], key, groups)
        return [folds == fold for fold in range(folds.max() + 1)] if folds.any() else []

    def kernel_sums(self, weights: Floats) -> Callable[[Floats], Floats]:
        """Return what sums new samples' kernel values, by one set of weights or a column each."""
        known, gamma = self.training.values, self.gamma
        if gamma is None:
            slopes = known.T @ weights
            return lambda new: new @ slopes
        support = weights.reshape(len(known), -1).any(axis=1)
        if 0 < np.count_nonzero(support) < 0.8 * len(known):  # otherwise the copy costs more
            known, weights = known[support], weights[support]

        def weighted_sums(distances: Floats) -> Floats:
            distances_to_rbf(distances, gamma)
            return distances @ weights

        return partial(Landmarks(known).reduce_distances, reduce=weighted_sums)


class Machine(OddsPredictor):
    """A fitted SVM. Its calibration is fitted when first needed."""

    def __init__(self, problem: _Problem, cost: float) -> None:
        self.problem, self.costs = problem, cost * problem.importance
        self.weights, self.intercept, converged = solve_dual(
            problem.products, problem.training.labels, self.costs
        )
        if not converged:
            self.fallbacks = ("the SVM stopped before converging",)

    def margins(self, values: Floats) -> Floats:
        """Return the decision values: positive on the side of class 1, and ±1 at the margin."""
        return self._kernel_sums(values) + self.intercept

    def log_odds(self, values: Floats) -> Floats:
        slope, shift = self._sigmoid
        return slope * self.margins(values) + shift

    def decide(self, margins: Floats) -> Labels:
        slope, shift = self._sigmoid if self.problem.calibration == "platt" else (1.0, 0.0)
        return slope * margins + shift > 0

    def classes(self, values: Floats) -> Labels:
        gamma = self.problem.gamma
        if gamma is None or self.problem.calibration == "platt" or values.shape[1] > MOST_GENES:
            return self.decide(self.margins(values))
        known = by_gene(self.problem.training.values)
        sides = screen_margins(known, self.weights, self.intercept, gamma, by_gene(values))
        (doubtful,) = (sides == DOUBTFUL).nonzero()
        if len(doubtful):
            sides[doubtful] = self.margins(values[doubtful]) > 0
        return sides > 0

    @cached_property
    def _kernel_sums(self) -> Callable[[Floats], Floats]:
        return self.problem.kernel_sums(self.weights)

    @cached_property
    def _sigmoid(self) -> tuple[float, float]:
        problem, labels = self.problem, self.problem.training.labels
        margins = problem.products @ self.weights + self.intercept
        for held_out in problem.inner_folds:
            weights, intercept, _ = solve_dual(problem.products, labels, self.costs * ~held_out)
            margins[held_out] = problem.products[held_out] @ weights + intercept
        if problem.calibration == "platt":
            slope, shift = fit_sigmoid(margins, labels, problem.importance, True)
            if slope < 0:  # kernlab keeps such a fit, and this setting exists to copy kernlab
                self.fallbacks += ("Platt's fit turned the SVM's answers round, as it does in R",)
            return slope, shift
        return max(fit_sigmoid(margins, labels, problem.importance, False)[0], _LEAST_SLOPE), 0.0
