"""The metric that a request is in, and the one that tells a classifier from guessing."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.metrics import GUARD, metric_of
from seqplan_workers.metrics.base import Metric
from seqplan_workers.models.base import Shape
from seqplan_workers.study import Study


@dataclass(frozen=True)
class WantedMetric:
    """A metric, and the job's metric that gives it."""

    metric: Metric
    source: Metric

    @classmethod
    def find(cls, study: Study, name: str) -> Self | None:
        wanted = metric_of(name, study.classes)
        if name in study.metrics:
            return cls(wanted, wanted)
        balanced = all(len(set(each.shape.test)) == 1 for each in study.scenarios)
        for other in (metric_of(each, study.classes) for each in study.metrics):
            alike = balanced or other.rests_on == wanted.rests_on
            if wanted.counts_mistakes and other.counts_mistakes and alike:
                return cls(wanted, other)
        return None

    def convert(self, values: Floats) -> Floats:
        return values if self.metric.sign == self.source.sign else 1 - values

    def guessing_loss(self, shape: Shape) -> float:
        """The better of guessing and of always naming the largest class; lower is better."""
        metric = metric_of(self.metric.name, shape.classes)
        coin = math.nan if metric.chance is None else metric.chance
        scores = np.array([metric.baseline(shape.training, shape.test), coin])
        return float(np.fmin.reduce(metric.sign * scores, initial=np.inf))


def target_of(study: Study, name: str) -> WantedMetric:
    if target := WantedMetric.find(study, name):
        return target
    raise _not_measured(name, f"Choose from: {', '.join(study.metrics)}; or add it")


def guard_of(study: Study, target: WantedMetric) -> WantedMetric:
    """A metric of one class alone is met by always naming that class, so another must judge."""
    if target.metric.counts_mistakes:
        return target
    for name in (GUARD, target.metric.name, *study.metrics):
        found = WantedMetric.find(study, name)
        if found and found.metric.rests_on not in ("positives", "negatives"):
            return found
    raise _not_measured(GUARD, f"Alone, {target.metric.title} can be had by guessing. Add it")


def _not_measured(name: str, fix: str) -> SpecError:
    message = f"this job did not measure {name!r}. {fix} to the spec's metrics and run it again"
    return SpecError(Problem("metric", message))
