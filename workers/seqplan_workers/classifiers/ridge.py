"""Ridge regression on the class, with genes weighted by their evidence."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import Field

from seqplan_workers.arrays import Floats, Indices, Labels, indicators
from seqplan_workers.classifiers.base import Training
from seqplan_workers.classifiers.linear_algebra import solve_positive
from seqplan_workers.classifiers.linear_score import LinearScore, as_held
from seqplan_workers.classifiers.odds import Hyperplane, against_class_0, class_weights
from seqplan_workers.compiled import kernel
from seqplan_workers.numerics.moments import ClassMoments, typical_variance
from seqplan_workers.samples import HeldSamples

USUAL_PENALTY = 0.6
_PENALTIES = (10.0, 3.0, 1.0, 0.3, 0.1, 0.03)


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

    def fit_in_place(self, samples: HeldSamples, genes: Indices) -> Hyperplane:
        return _LeastSquares(samples, genes).fit(self.penalty or USUAL_PENALTY)

    def candidates(self, training: Training) -> Sequence[Self]:
        if self.penalty is not None:
            return [self]
        return [self.model_copy(update={"penalty": penalty}) for penalty in _PENALTIES]

    def losses(
        self, grid: Sequence[Self], fold: Training, held_out: Floats, truth: Labels
    ) -> Floats:
        """The squared error: the boundary is placed only later, by calibration."""
        problem = _LeastSquares(*as_held(fold))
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

    def __init__(self, samples: HeldSamples, genes: Indices) -> None:
        weights = class_weights(samples.labels, balanced=True)
        roots, targets = _weighted_targets(samples.labels, weights)
        moments = samples.moments.take(genes)
        self._middle = moments.middle
        self._scales = np.sqrt(squared_scales(moments))
        self._design = design = np.empty((len(roots), len(genes)))
        matrix = samples.pool.by_sample
        _fill_scaled(design, matrix, samples.members, genes, self._middle, self._scales, roots)
        self._wide = len(genes) > len(design)
        if self._wide:  # the dual problem, of the size of the samples
            self._products, self._right = design @ design.T, targets
        else:
            self._products, self._right = design.T @ design, design.T @ targets

    def fit(self, penalty: float) -> Hyperplane:
        system = self._products.copy()
        system.flat[:: len(system) + 1] += penalty * system.trace() / len(self._design)
        solution = solve_positive(system, self._right)
        if solution is None:  # no gene varies
            solution = np.zeros(self._right.shape)
        slopes = self._scales * (solution.T @ self._design if self._wide else solution.T)
        return Hyperplane(slopes.T, -(slopes @ self._middle))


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
    matrix: Floats,
    rows: Indices,
    genes: Indices,
    middle: Floats,
    scales: Floats,
    roots: Floats,
) -> None:
    """Two samples go side by side, since memory delivers two streams faster than one."""
    for first in range(0, len(rows), 2):
        second = min(first + 1, len(rows) - 1)
        one, other = matrix[rows[first]], matrix[rows[second]]
        for place in range(len(genes)):
            gene, centre, scale = np.uint64(genes[place]), middle[place], scales[place]
            design[first, place] = (one[gene] - centre) * scale * roots[first]
            design[second, place] = (other[gene] - centre) * scale * roots[second]
