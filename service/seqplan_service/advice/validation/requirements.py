"""What is asked of each measure, and the fewest samples that give it."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from seqplan_service.advice.validation.measures import Measure
from seqplan_workers.evaluation import ClassSizes, class_sizes

MOST_SAMPLES = 1_000_000
_FEWEST = 8


@dataclass(frozen=True)
class Requirement:
    """An interval of some width, or else the power to beat a floor."""

    measure: Measure
    mix: Sequence[float]  # how many of each class come with one that is counted
    width: float
    floor: float | None = None
    power: float = 0.8
    alpha: float = 0.05

    @cached_property
    def by_power(self) -> int | None:
        """None without a floor, or if the measure is too likely to lie below it."""
        if (floor := self.floor) is None:
            return None
        start = _first(
            lambda n: self.measure.smooth_power(self._sizes(n), floor, self.alpha) >= self.power
        )
        counts = range(start, MOST_SAMPLES) if start else ()
        return next((n for n in counts if self._has_power(self._sizes(n), floor)), None)

    @cached_property
    def needs(self) -> int | None:
        """A floor that is out of reach leaves the width to size the study."""
        return self.by_power or _first(lambda n: self.measure.width(self._sizes(n)) <= self.width)

    def holds(self, sizes: ClassSizes) -> bool:
        if self.by_power and self.floor is not None:
            return self._has_power(sizes, self.floor)
        return self.measure.width(sizes) <= self.width

    def _has_power(self, sizes: Any, floor: float) -> bool:
        return self.measure.power(sizes, floor, self.alpha) >= self.power

    def _sizes(self, count: int) -> tuple[float, ...]:
        return tuple(count * share for share in self.mix)


def sizes_for(requirements: Sequence[Requirement], shares: Sequence[float] | None) -> ClassSizes:
    """The least study that meets them all, with its classes in these shares if any are given.

    The power of an exact test can fall when a sample is added, so all are checked once more.
    """
    possible = [each for each in requirements if each.needs]
    least = np.max([np.multiply(each.mix, each.needs or 0) for each in possible], axis=0)
    total = math.ceil(round(max(least / shares), 6)) if shares else 0
    while True:
        sizes = class_sizes(total, shares) if shares else tuple(np.ceil(least).astype(int).tolist())
        if not (unmet := next((each for each in possible if not each.holds(sizes)), None)):
            return sizes
        least, total = least + np.sign(unmet.mix), total + 1


def _first(is_enough: Callable[[int], bool]) -> int | None:
    """Double and then halve, since small sizes are the usual ones and the quickest to try."""
    low, high = 0, _FEWEST
    while not is_enough(high):
        if high == MOST_SAMPLES:
            return None
        low, high = high, min(2 * high, MOST_SAMPLES)
    return bisect_left(range(high), True, max(low + 1, _FEWEST), key=is_enough)
