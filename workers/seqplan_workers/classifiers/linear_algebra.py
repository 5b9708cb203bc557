"""Solving small symmetric systems without NumPy's overhead per call."""

from functools import cache
from types import ModuleType

import numpy as np

from seqplan_workers.arrays import Array, Floats

_SINGULAR = 1e-9  # the share of a variable's variance that the ones before it leave unexplained
_REFINED = 1e-12  # the relative error that refinement may leave
_MOST_REFINEMENTS = 3


def solve_positive(matrix: Floats, right: Floats) -> Floats | None:
    """Solve a symmetric positive definite system, or return None if it is as good as singular."""
    factor, solution, failed = _lapack().dposv(matrix.T, right)
    if failed or not (factor.diagonal() ** 2 / matrix.diagonal()).min() > _SINGULAR:
        return None
    return solution


def solve_wide(design: Floats, single: Array, ridge: float, right: Floats) -> Floats | None:
    """Return αᵀX, where (XXᵀ + ridge · I) α = right. `single` is X in single precision.

    XXᵀ is most of the work, and takes half as long in single precision. Residuals in double
    precision then restore the lost digits, as in LAPACK's dsposv. Return None if they do not.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        system = (single @ single.T).astype(np.float64)
    system.flat[:: len(system) + 1] += ridge
    factor, solution, failed = _lapack().dposv(system.T, right, overwrite_a=True)
    if failed or not np.isfinite(factor.trace()):
        return None
    size = previous = np.linalg.norm(solution)
    for _ in range(_MOST_REFINEMENTS):
        product = solution.T @ design
        change, _ = _lapack().dpotrs(factor, right - design @ product.T - ridge * solution)
        step = np.linalg.norm(change)
        if step**2 < _REFINED * size * previous:  # each step is the same share of the one before
            return product + change.T.astype(np.float32) @ single
        solution, previous = solution + change, step
    return None


@cache
def _lapack() -> ModuleType:
    from scipy.linalg import lapack  # slow to import, and checking a spec does not need it

    return lapack
