"""Equal shares of the workers, by start-time fair queueing (Goyal, Vin and Cheng, 1996)."""

from collections import defaultdict
from collections.abc import Iterable

from seqplan_service.dispatch.tasks import Demand


class Shares:
    """The user who has had the least worker time goes next, with their shortest demand.

    Time spent idle earns no more than `credit` seconds, enough for a newcomer to go first.
    """

    def __init__(self, credit: float) -> None:
        self._credit = credit
        self._used: dict[str, float] = {}
        self._clock = 0.0

    def in_turn(self, demands: Iterable[Demand]) -> list[Demand]:
        return sorted(demands, key=lambda demand: (self._had(demand.owner), demand.seconds_left))

    def charge(self, owner: str, expected_seconds: float) -> None:
        had = self._had(owner)
        self._clock = max(self._clock, had)
        self._used[owner] = had + expected_seconds

    def correct(self, owner: str, extra_seconds: float) -> None:
        self._used[owner] += extra_seconds

    def _had(self, owner: str) -> float:
        floor = self._clock - self._credit
        return max(self._used.get(owner, floor), floor)


def work_until_done(demand: Demand, demands: Iterable[Demand]) -> float:
    """Return the worker seconds that everyone will have had by the time a demand is met."""
    by_owner: dict[str, float] = defaultdict(float)
    for other in demands:
        if other.owner != demand.owner or other.seconds_left <= demand.seconds_left:
            by_owner[other.owner] += other.seconds_left
    own = by_owner[demand.owner]
    return sum(min(seconds, own) for seconds in by_owner.values())
