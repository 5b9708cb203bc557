"""What a metric is."""

from collections.abc import Callable
from dataclasses import dataclass

from seqplan_workers.metrics.predictions import Predictions


@dataclass(frozen=True)
class Metric:
    """One number that says how well a pipeline did on the test samples."""

    name: str  # as written in a spec
    title: str  # as shown in figures and reports
    help: str
    compute: Callable[[Predictions], float]  # NaN where it is undefined
    higher_is_better: bool = True
    needs_probabilities: bool = False
    needs_calibration: bool = False  # it reads their values, and not only their order
    bounds: tuple[float, float] = (0.0, 1.0)
