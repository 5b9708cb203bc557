"""Cutting the replicates that are left into tasks of about a second."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from seqplan_service.dispatch import work
from seqplan_service.dispatch.inputs import StudyInputs
from seqplan_service.dispatch.tasks import Task
from seqplan_service.store.committed import bytes_per_result
from seqplan_service.store.pieces import Piece
from seqplan_workers.arrays import Array
from seqplan_workers.engine.bundle import Bundle
from seqplan_workers.outcomes import Outcomes
from seqplan_workers.spec.study import Study
from seqplan_workers.wording import first_few

_MOST_PAIRS = 2000  # scenarios × pipelines in a lane
_MOST_RESULT_BYTES = 8 * 2**20  # of a bundle
_SMALLEST_SHARE = 0.1  # of the usual length: below it, overhead would show
_SPLIT_ABOVE_SECONDS = 10  # for one replicate: promptness then outweighs shared draws


class Lane(NamedTuple):
    """Replicates of scenarios that share draws."""

    start: int
    stop: int
    scenarios: tuple[int, ...]


def lanes_of(study: Study, wanted: Iterable[tuple[int, int, int]]) -> list[Lane]:
    """Gather each (scenario, start, stop) with the others of its family and range."""
    together = defaultdict(list)
    for scenario, start, stop in wanted:
        together[start, stop, study.scenarios[scenario].family].append(scenario)
    width = max(1, _MOST_PAIRS // len(study.pipelines))
    return [
        Lane(start, stop, tuple(scenarios[first : first + width]))
        for (start, stop, _), scenarios in together.items()
        for first in range(0, len(scenarios), width)
    ]


class Lanes:
    """The lane that is furthest behind goes next, so that partial results cover the grid."""

    def __init__(
        self,
        study: Study,
        inputs: StudyInputs,
        bundle_seconds: float,
        arrived: Callable[[Piece], None],
        pipelines: Sequence[int] | None = None,
    ) -> None:
        self._study = study
        self._inputs = inputs
        self._usual = bundle_seconds
        self._arrived = arrived
        self._pipelines = pipelines
        self._heap: list[Lane] = []
        self._unsent = np.zeros(len(study.scenarios), dtype=np.int64)
        self._cost = np.full(len(study.scenarios), np.nan)  # seconds a replicate, last measured
        self._cost_before = self._cost.copy()

    def add(self, wanted: Iterable[tuple[int, int, int]]) -> None:
        for lane in lanes_of(self._study, wanted):
            self._unsent[list(lane.scenarios)] += lane.stop - lane.start
            heapq.heappush(self._heap, lane)

    def seconds_for(self, replicates: Array) -> float | None:
        """Return what that many replicates of each scenario take, once any have been timed."""
        known = ~np.isnan(self._cost)
        if not known.any():
            return None
        return float(np.where(known, self._cost, self._cost[known].mean()) @ replicates)

    def next_task(self, threads: int) -> Task | None:
        if not self._heap:
            return None
        # Towards the end tasks shrink, so that the workers finish together.
        share = (self.seconds_for(self._unsent) or 0) / (2 * threads)
        budget = min(self._usual, max(share, _SMALLEST_SHARE * self._usual))
        taken, seconds = self._take(budget)
        bundles = [
            Bundle.of(self._study, scenarios, range(start, stop), self._pipelines)
            for start, stop, scenarios in taken
        ]

        def finished(results: list[tuple[Outcomes, float]]) -> None:
            for (start, stop, scenarios), (outcomes, took) in zip(taken, results, strict=True):
                self._cost_before[list(scenarios)] = self._cost[list(scenarios)]
                self._cost[list(scenarios)] = took / ((stop - start) * len(scenarios))
                self._arrived(Piece(np.array(scenarios), start, outcomes))

        inputs = self._inputs.of(scenario for lane in taken for scenario in lane.scenarios)
        return Task(work.run_bundles, (bundles,), inputs, _title(taken), finished, seconds)

    def _take(self, budget: float) -> tuple[list[Lane], float]:
        """Cut work from the lanes until the budget is spent. An untimed one gives a replicate."""
        dearest = float(np.fmax.reduce(self._cost))
        taken: list[Lane] = []
        rests, seconds = [], 0.0
        while self._heap:
            lane = self._heap[0]
            cost = self._replicate_seconds(lane)
            if len(lane.scenarios) > 1 and self._is_surely_slow(lane):
                self._halve_first()
                continue
            if math.isnan(cost):
                count = 1
                cost = self._usual if math.isnan(dearest) else dearest * len(lane.scenarios)
            else:
                count = max(1, min(round(budget / cost), self._most_replicates(lane)))
            if taken and seconds + count * cost > budget:
                break
            heapq.heappop(self._heap)
            taken.append(lane._replace(stop=lane.start + count))
            rests.append(lane._replace(start=lane.start + count))
            self._unsent[list(lane.scenarios)] -= count
            seconds += count * cost
        for rest in rests:
            if rest.start < rest.stop:
                heapq.heappush(self._heap, rest)
        return taken, seconds

    def _replicate_seconds(self, lane: Lane) -> float:
        return float(self._cost[list(lane.scenarios)].sum())

    def _is_surely_slow(self, lane: Lane) -> bool:
        """Splitting costs the shared draws for good, so one slow timing is not enough."""
        scenarios = list(lane.scenarios)
        least = np.minimum(self._cost[scenarios], self._cost_before[scenarios]).sum()
        return bool(least > _SPLIT_ABOVE_SECONDS)

    def _most_replicates(self, lane: Lane) -> int:
        size = len(lane.scenarios) * len(self._study.pipelines) * bytes_per_result(self._study)
        return min(lane.stop - lane.start, _MOST_RESULT_BYTES // size)

    def _halve_first(self) -> None:
        lane = heapq.heappop(self._heap)
        middle = len(lane.scenarios) // 2
        for half in (lane.scenarios[:middle], lane.scenarios[middle:]):
            heapq.heappush(self._heap, lane._replace(scenarios=half))


def _title(taken: list[Lane]) -> str:
    start, stop, _ = taken[0]
    scenarios = [str(scenario) for lane in taken for scenario in lane.scenarios]
    replicates = f"replicate {start}" if stop == start + 1 else f"replicates {start} to {stop - 1}"
    return f"{replicates} of scenario {first_few(scenarios, 5)}"
