"""Solving small symmetric systems without NumPy's overhead per call."""

from collections.abc import Callable
from functools import cache
from typing import Any

from seqplan_workers.arrays import Floats

_SINGULAR = 1e-9  # the share of a variable's variance that the ones before it leave unexplained


def solve_positive(matrix: Floats, right: Floats) -> Floats | None:
    """Solve a symmetric positive definite system, or return None if it is as good as singular."""
    factor, solution, failed = _cholesky_solver()(matrix.T, right)
    if failed or not (factor.diagonal() ** 2 / matrix.diagonal()).min() > _SINGULAR:
        return None
    return solution


@cache
def _cholesky_solver() -> Callable[..., Any]:
    from scipy.linalg.lapack import dposv  # slow to import, and checking a spec does not need it

    return dposv
