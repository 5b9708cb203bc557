"""Ridge regression on the class, with genes weighted by their evidence."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import Field

from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.classifiers.base import Classifier, Training
from seqplan_workers.classifiers.linear_algebra import solve_positive
from seqplan_workers.classifiers.odds import Hyperplane, sample_weights
from seqplan_workers.compiled import kernel
from seqplan_workers.numerics.moments import ClassMoments, typical_variance

_USUAL_PENALTY = 0.6
_PENALTIES = (10.0, 3.0, 1.0, 0.3, 0.1, 0.03)


class Ridge(Classifier):
    """A weighted sum of many genes, in which those that differ more between the classes have more
    say. It needs the fewest samples on most real cohorts, and works on any number of genes.

    A gene of within-class variance v is scaled by √((1 + t²) / (v + v₀)), where v₀ is the median
    variance and t is moderated by it. The classes, as ±1, are then fitted by ridge regression.
    """

    name = "ridge"
    title = "Ridge"
    citation = (
        "Hoerl AE, Kennard RW (1970). Ridge regression: biased estimation for nonorthogonal "
        "problems. Technometrics 12:55-67."
    )
    takes_either_order = True
    needs_calibration = True

    penalty: float | None = Field(None, ge=1e-3, le=1e6)
    """The strength of the penalty, as a multiple of the scaled genes' total variance. Left out, it
    is 0.6, or chosen by `tuning: cv`."""

    def fit(self, training: Training) -> Hyperplane:
        return _LeastSquares(training).fit(self.penalty or _USUAL_PENALTY)

    def grid(self, training: Training) -> Sequence[Self]:
        if self.penalty is not None:
            return [self]
        return [self.model_copy(update={"penalty": penalty}) for penalty in _PENALTIES]

    def losses(
        self, grid: Sequence[Self], fold: Training, held_out: Floats, truth: Labels
    ) -> Floats:
        """The squared error: the boundary is placed only later, by calibration."""
        problem = _LeastSquares(fold)
        fits = (problem.fit(each.penalty or _USUAL_PENALTY) for each in grid)
        return (np.array([fit.log_odds(held_out) for fit in fits]) - (2.0 * truth - 1)) ** 2


class _LeastSquares:
    """All that does not depend on the penalty. The classes weigh the same, so there is no
    intercept once genes are measured from the midpoint of their class means."""

    def __init__(self, training: Training) -> None:
        roots = np.sqrt(sample_weights(training.labels, balanced=True))
        values = np.ascontiguousarray(training.values)
        moments = ClassMoments.of(values, training.labels)
        typical = typical_variance(moments.variance)
        self._middle = moments.middle
        self._scales = np.sqrt((1 + moments.squared_t(typical)) / (moments.variance + typical))
        self._design = _design(values, self._middle, self._scales, roots)
        self._targets = np.where(training.labels, roots, -roots)
        self._wide = values.shape[1] > len(values)
        side = self._design if self._wide else self._design.T
        self._products = side @ side.T  # of the samples or of the genes, whichever are fewer

    def fit(self, penalty: float) -> Hyperplane:
        system = self._products.copy()
        system.flat[:: len(system) + 1] += penalty * np.trace(system) / len(self._targets)
        right = self._targets if self._wide else self._targets @ self._design
        solution = solve_positive(system, right)
        if solution is None:  # no gene varies
            return Hyperplane(np.zeros(len(self._scales)), 0.0)
        slopes = self._scales * (solution @ self._design if self._wide else solution)
        return Hyperplane(slopes, -float(slopes @ self._middle))


@kernel
def _design(values: Floats, middle: Floats, scales: Floats, roots: Floats) -> Floats:
    design = np.empty(values.shape)
    for sample in range(len(values)):
        row, scaled, root = values[sample], design[sample], roots[sample]
        for gene in range(len(row)):
            scaled[gene] = (row[gene] - middle[gene]) * scales[gene] * root
    return design
