"""`precision`: how many replicates each scenario should reach.

A scenario is tested at 100, 200, 400… replicates, and nothing past its next test is computed.
"""

import numpy as np

from seqplan_workers.arrays import Array, Floats
from seqplan_workers.study import Study

FIRST_TEST = 100


class Stopping:
    """Keeps the count, sum and sum of squares of the first metric over each scenario's prefix."""

    def __init__(self, study: Study) -> None:
        self._study, self._caps = study, study.replicates_by_scenario
        self._sums = np.zeros((3, *study.active.shape))

    def add(self, scenarios: Array | slice, values: Floats) -> None:
        """Take the scenarios' next replicates: replicate × scenario × pipeline, NaN if missing."""
        known = np.nan_to_num(values)
        terms = np.stack([~np.isnan(values), known, known * known], axis=1)
        # One at a time and in order, so that the sums do not depend on where bundles were cut.
        terms[0] += self._sums[:, scenarios]
        self._sums[:, scenarios] = np.cumsum(terms, axis=0)[-1]

    def goals(self, done: Array) -> tuple[Array, Array]:
        """Return, by scenario, how far to go for now and the furthest that it may have to go."""
        cap = self._caps.copy()
        if self._study.precision is None:
            return cap, cap
        tests = FIRST_TEST << np.arange(32)
        stopped = np.isin(done, tests) & self._precise(self._study.precision)
        furthest = np.where(stopped, done, cap)
        return np.minimum(tests[np.searchsorted(tests, done, side="right")], furthest), furthest

    def _precise(self, precision: float) -> Array:
        """A pipeline with fewer than two values has no standard error, and so goes on."""
        count, total, squares = self._sums
        with np.errstate(divide="ignore", invalid="ignore"):
            squared_error = (squares - total * total / count) / (count * (count - 1))
        return ((squared_error <= precision**2) | ~self._study.active).all(axis=1)
