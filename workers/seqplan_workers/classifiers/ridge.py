"""Ridge regression on the class, with genes weighted by their evidence."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field

from seqplan_workers.arrays import FLOAT_BYTES, Array, Floats, Indices, Labels, indicators
from seqplan_workers.classifiers.base import Training
from seqplan_workers.classifiers.linear_algebra import solve_positive, solve_wide
from seqplan_workers.classifiers.linear_score import LinearScore, as_held
from seqplan_workers.classifiers.odds import Hyperplane, against_class_0, class_weights
from seqplan_workers.compiled import kernel
from seqplan_workers.numerics.moments import ClassMoments, typical_variance
from seqplan_workers.samples import HeldSamples

USUAL_PENALTY = 0.6
_PENALTIES = (10.0, 3.0, 1.0, 0.3, 0.1, 0.03)
_WORTH_REFINING = 40  # samples: the products of fewer take no longer than refining would


class Ridge(LinearScore):
    """A weighted sum of many genes, in which those that differ more between the classes have more
    say. It needs the fewest samples on most real cohorts, and works on any number of genes.

    A gene of within-class variance v is scaled by √((1 + F) / (v + v₀)), where v₀ is the median
    variance and F, which is t² for two classes, is moderated by it. Each class's indicator is then
    fitted by ridge regression.
    """

    name = "ridge"
    title = "Ridge"
    citation = (
        "Hoerl AE, Kennard RW (1970). Ridge regression: biased estimation for nonorthogonal "
        "problems. Technometrics 12:55-67."
    )

    penalty: float | None = Field(None, ge=1e-3, le=1e6)
    """The strength of the penalty, as a multiple of the scaled genes' total variance. Left out, it
    is 0.6, or chosen by `tuning: cv`."""

    def working_bytes(self, samples: int, genes: int, classes: int) -> int:
        """With a second copy, in single precision."""
        return super().working_bytes(samples, genes, classes) + FLOAT_BYTES * samples * genes // 2

    def fit_in_place(self, samples: HeldSamples, genes: Indices) -> Hyperplane:
        refines = _WORTH_REFINING <= len(samples.labels) < len(genes) // 4
        return _LeastSquares(samples, genes, refines).fit(self.penalty or USUAL_PENALTY)

    def candidates(self, training: Training) -> Sequence[Self]:
        if self.penalty is not None:
            return [self]
        return [self.model_copy(update={"penalty": penalty}) for penalty in _PENALTIES]

    def losses(
        self, grid: Sequence[Self], fold: Training, held_out: Floats, truth: Labels
    ) -> Floats:
        """The squared error: the boundary is placed only later, by calibration."""
        problem = _LeastSquares(*as_held(fold), refines=False)  # one product serves every penalty
        fits = (problem.fit(each.penalty or USUAL_PENALTY) for each in grid)
        targets = against_class_0(indicators(truth, fold.classes))
        misses = np.array([fit.log_odds(held_out) for fit in fits]) - targets
        # Measured from their mean over all classes, so that class 0 is no special case.
        return 2 * (np.sum(misses**2, axis=-1) - misses.sum(axis=-1) ** 2 / fold.classes)


def squared_scales(moments: ClassMoments) -> Floats:
    typical = typical_variance(moments.variance)
    return (1 + moments.f(typical)) / (moments.variance + typical)


class _LeastSquares:
    """All that does not depend on the penalty. The classes weigh the same, so there is no
    intercept once genes are measured from the mean of their class means."""

    def __init__(self, samples: HeldSamples, genes: Indices, refines: bool) -> None:
        weights = class_weights(samples.labels, balanced=True)
        roots, self._targets = _weighted_targets(samples.labels, weights)
        moments = samples.moments.take(genes)
        self._middle = moments.middle
        self._scales = np.sqrt(squared_scales(moments))
        self._design = np.empty((len(roots), len(genes)))
        self._single = np.empty(self._design.shape if refines else (0, 0), np.float32)
        source = samples.pool.by_sample, samples.members, genes
        self._variance = _fill_scaled(
            self._design, self._single, *source, self._middle, self._scales, roots
        )
        self._wide = len(genes) > len(roots)  # so solve the dual problem, of the samples' size

    def fit(self, penalty: float) -> Hyperplane:
        ridge, found = penalty * self._variance, None
        if self._single.size:
            found = solve_wide(self._design, self._single, ridge, self._targets)
        slopes = self._scales * (self._solved(ridge) if found is None else found)
        return Hyperplane(slopes.T, -(slopes @ self._middle))

    def _solved(self, ridge: float) -> Floats:
        products, right = self._equations
        system = products.copy()
        system.flat[:: len(system) + 1] += ridge
        solution = solve_positive(system, right)
        if solution is None:  # no gene varies
            solution = np.zeros(right.shape)
        return solution.T @ self._design if self._wide else solution.T

    @cached_property
    def _equations(self) -> tuple[Floats, Floats]:
        design = self._design
        if self._wide:
            return design @ design.T, self._targets
        return design.T @ design, design.T @ self._targets


@kernel
def _weighted_targets(labels: Labels, weights: Floats) -> tuple[Floats, Floats]:
    """Return the root of each sample's weight, and that times each later class's indicator less
    class 0's."""
    roots, targets = np.empty(len(labels)), np.empty((len(labels), len(weights) - 1))
    for sample, label in enumerate(labels):
        roots[sample] = np.sqrt(weights[label])
        for later in range(1, len(weights)):
            targets[sample, later - 1] = roots[sample] * (int(label == later) - int(label == 0))
    return roots, targets


@kernel
def _fill_scaled(
    design: Floats,
    single: Array,
    matrix: Floats,
    rows: Indices,
    genes: Indices,
    middle: Floats,
    scales: Floats,
    roots: Floats,
) -> float:
    """Fill the design, and its copy unless that is empty. Return the genes' total variance.

    Two samples go side by side, since memory delivers two streams faster than one.
    """
    total = 0.0
    for first in range(0, len(rows), 2):
        second = min(first + 1, len(rows) - 1)
        one, other = matrix[rows[first]], matrix[rows[second]]
        root_a, root_b, squares_a, squares_b = roots[first], roots[second], 0.0, 0.0
        for place in range(len(genes)):
            gene, centre, scale = np.uint64(genes[place]), middle[place], scales[place]
            a, b = (one[gene] - centre) * scale * root_a, (other[gene] - centre) * scale * root_b
            design[first, place], design[second, place] = a, b
            squares_a, squares_b = squares_a + a * a, squares_b + b * b
            if len(single):
                single[first, place], single[second, place] = a, b
        total += squares_a + (squares_b if second > first else 0.0)
    return total / len(rows)
