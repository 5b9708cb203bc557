"""Cutting the replicates that are left into tasks of about a second."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from seqplan_service.dispatch import work
from seqplan_service.dispatch.inputs import StudyInputs
from seqplan_service.dispatch.tasks import Task
from seqplan_service.store.committed import bytes_per_result
from seqplan_service.store.pieces import Piece
from seqplan_workers.arrays import Array, Floats
from seqplan_workers.engine.bundle import Bundle
from seqplan_workers.outcomes import Outcomes
from seqplan_workers.study import Study
from seqplan_workers.wording import first_few

_MOST_PAIRS = 2000  # scenarios × pipelines in a lane
_MOST_RESULT_BYTES = 8 * 2**20  # of a bundle
_SMALLEST_SHARE = 0.1  # of the usual length: below it, overhead would show
_LONGEST_SECONDS = 10  # of one replicate of a lane: promptness then outweighs shared draws


class Lane(NamedTuple):
    """Replicates of scenarios that share draws."""

    start: int
    stop: int
    scenarios: tuple[int, ...]


def sizes_of(study: Study) -> Array:
    """Return how many values each scenario's training samples have."""
    return np.array([s.shape.genes * sum(s.shape.training) for s in study.scenarios])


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
    ) -> None:
        self._study = study
        self._inputs = inputs
        self._usual = bundle_seconds
        self._arrived = arrived
        self._heap: list[Lane] = []
        self._unsent = np.zeros(len(study.scenarios), dtype=np.int64)
        self._sizes = sizes_of(study)
        self._rates = np.full(len(study.scenarios), np.nan)  # seconds a value, as last measured

    def add(self, wanted: Iterable[tuple[int, int, int]]) -> None:
        for lane in lanes_of(self._study, wanted):
            self._unsent[list(lane.scenarios)] += lane.stop - lane.start
            heapq.heappush(self._heap, lane)

    def seconds_for(self, replicates: Array) -> float | None:
        """Return what that many replicates of each scenario take, once any have been timed."""
        return None if np.isnan(self._rates).all() else float(self._costs() @ replicates)

    def next_task(self, threads: int) -> Task | None:
        if not self._heap:
            return None
        # Towards the end tasks shrink, so that the workers finish together.
        share = (self.seconds_for(self._unsent) or 0) / (2 * threads)
        budget = min(self._usual, max(share, _SMALLEST_SHARE * self._usual))
        taken, seconds = self._take(budget)
        bundles = [
            Bundle.of(self._study, scenarios, range(start, stop))
            for start, stop, scenarios in taken
        ]

        def finished(results: list[tuple[Outcomes, float]]) -> None:
            for (start, stop, scenarios), (outcomes, took) in zip(taken, results, strict=True):
                values = (stop - start) * self._sizes[list(scenarios)].sum()
                self._rates[list(scenarios)] = took / values
                self._arrived(Piece(np.array(scenarios), start, outcomes))

        inputs = self._inputs.of(scenario for lane in taken for scenario in lane.scenarios)
        expected = seconds if seconds < math.inf else None
        return Task(work.run_bundles, (bundles,), inputs, _title(taken), finished, expected)

    def _take(self, budget: float) -> tuple[list[Lane], float]:
        """Cut work from the lanes until the budget is spent. An untimed one gives a replicate."""
        costs = self._costs()
        taken: list[Lane] = []
        rests, seconds = [], 0.0
        while self._heap and seconds < budget:
            lane = self._heap[0]
            so_far = costs[list(lane.scenarios)].cumsum()
            width = max(1, int(np.count_nonzero(so_far <= _LONGEST_SECONDS)))
            if width < len(lane.scenarios):
                self._cut_first(width)
                continue
            cost, count = float(so_far[-1]), 1
            if not np.isnan(self._rates[list(lane.scenarios)]).any():
                count = max(1, min(round(budget / cost), self._most_replicates(lane)))
            if taken and seconds + count * cost > budget:
                break
            heapq.heappop(self._heap)
            taken.append(lane._replace(stop=lane.start + count))
            rests.append(lane._replace(start=lane.start + count))
            self._unsent[list(lane.scenarios)] -= count
            seconds += count * cost
        self._push(rests)
        return taken, seconds

    def _costs(self) -> Floats:
        """Return the seconds of a replicate of each scenario: measured, or else guessed by size."""
        known = ~np.isnan(self._rates)
        guess = np.median(self._rates[known]) if known.any() else math.inf
        return np.where(known, self._rates, guess) * self._sizes

    def _most_replicates(self, lane: Lane) -> int:
        size = len(lane.scenarios) * len(self._study.pipelines) * bytes_per_result(self._study)
        return min(lane.stop - lane.start, _MOST_RESULT_BYTES // size)

    def _cut_first(self, width: int) -> None:
        """Part the scenarios for one replicate. The later ones may yet share their draws."""
        start, stop, scenarios = heapq.heappop(self._heap)
        parts = [Lane(start, start + 1, part) for part in (scenarios[:width], scenarios[width:])]
        self._push([*parts, Lane(start + 1, stop, scenarios)])

    def _push(self, lanes: list[Lane]) -> None:
        for lane in lanes:
            if lane.start < lane.stop:
                heapq.heappush(self._heap, lane)


def _title(taken: list[Lane]) -> str:
    start, stop, _ = taken[0]
    scenarios = [str(scenario) for lane in taken for scenario in lane.scenarios]
    replicates = f"replicate {start}" if stop == start + 1 else f"replicates {start} to {stop - 1}"
    return f"{replicates} of scenario {first_few(scenarios, 5)}"
