"""From one design's replicates to what a lab can expect of it."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from seqplan_service.advice.clinical import PAIR, margins
from seqplan_service.advice.target import WantedMetric, guard_of, target_of
from seqplan_workers.arrays import Array, Floats
from seqplan_workers.metrics import metric_of
from seqplan_workers.metrics.sampling_noise import likely_range, possible_values
from seqplan_workers.models.base import Shape
from seqplan_workers.outcomes import Status
from seqplan_workers.spec.advice import AdviceRequest
from seqplan_workers.study import Study

Read = Callable[[str], Sequence[Array]]  # a metric's values and status, by replicate


class Prospects:
    def __init__(self, study: Study, request: AdviceRequest) -> None:
        self._request = request
        self.target = target_of(study, request.metric)
        self._guard = guard_of(study, self.target)
        self.paired = [
            name
            for name in study.metrics
            if metric_of(name, study.classes).partner in study.metrics
        ]

    @property
    def rising(self) -> dict[str, bool]:
        """Each figure, and whether a better design has more of it."""
        own = dict.fromkeys(("expected", "assured", "low", "high"), self.target.metric.sign < 0)
        paired = {name: metric_of(name).higher_is_better for name in self.paired}
        others = ["probability", "edge", *["margin"] * bool(self._request.clinical_targets)]
        return own | paired | dict.fromkeys(others, True)

    def of(self, shape: Shape, read: Read) -> dict[str, float] | None:
        """`edge` is by how much the design is sure to beat guessing. None if no fit worked."""
        metric, limit = self.target.metric, self._request.target_error
        seen, losses = _outlook(self.target, shape, read)
        if not len(seen):
            return None
        guarded = losses if self._guard == self.target else _outlook(self._guard, shape, read)[1]
        low, high = likely_range(seen, metric.name, shape.test, shape.model_error)
        return {
            "expected": seen.mean(),
            "assured": metric.sign * self._assured(losses),
            "low": low,
            "high": high,
            "probability": 0.0 if limit is None else np.mean(losses <= metric.sign * limit),
            "edge": min(self._guard.guessing_loss(shape) - self._assured(guarded), 1.0),
            "replicates": len(losses),
            **{name: _mean(*read(name)) for name in self.paired},
            **self._of_both_targets(shape, read),
        }

    def _of_both_targets(self, shape: Shape, read: Read) -> dict[str, float]:
        if not (targets := self._request.clinical_targets):
            return {}
        values, status = np.stack([read(name) for name in PAIR], axis=-1)
        seen = values[(status == Status.OK).all(axis=1)]
        losses = _with_lost(-margins(seen, targets, shape.test, shape.model_error), status[:, 0], 1)
        return {"margin": -self._assured(losses), "probability": float(np.mean(losses <= 0))}

    def _assured(self, losses: Floats) -> float:
        rank = math.ceil(round(self._request.probability * losses.size, 9)) - 1
        return float(np.partition(losses.ravel(), rank)[rank])


def _outlook(wanted: WantedMetric, shape: Shape, read: Read) -> tuple[Floats, Floats]:
    """Return the values seen, and replicate × equally likely true losses."""
    metric, status = wanted.metric, read(wanted.source.name)[1]
    worst = max(metric.sign * bound for bound in metric.bounds)
    losses = metric.sign * true_values(wanted, shape, read)
    return seen_values(wanted, read), _with_lost(losses, status, worst)


def true_values(wanted: WantedMetric, shape: Shape, read: Read) -> Floats:
    """Replicate × equally likely true values, of the fits that worked."""
    return possible_values(
        seen_values(wanted, read), wanted.metric.name, shape.test, shape.model_error
    )


def seen_values(wanted: WantedMetric, read: Read) -> Floats:
    values, status = read(wanted.source.name)
    return wanted.convert(values[status == Status.OK])


def _with_lost(losses: Floats, status: Array, worst: float) -> Floats:
    """A study whose fit fails, or that has no value, has missed its target."""
    lost = np.isin(status, (Status.FAILED, Status.UNDEFINED)).sum()
    return np.vstack([losses, np.full((lost, losses.shape[1]), worst)])


def _mean(values: Floats, status: Array) -> float:
    known = values[status == Status.OK]
    return float(known.mean()) if len(known) else math.nan
