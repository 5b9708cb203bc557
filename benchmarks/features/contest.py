"""One feature on one input, beside its peers."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from benchmarks.features.sizes import SMALL, Size
from benchmarks.timing import cpu_seconds

Call = Callable[[], object]
WAYS = ("HTTP", "client", "command")
_LEAST_SECONDS = 0.05


class Timing(NamedTuple):
    """CPU seconds in this process, but wall seconds for the ways through a server."""

    feature: str
    size: Size
    input: str
    work: float
    seconds: float
    peer: str
    peer_seconds: float | None
    ways: dict[str, float]

    @property
    def times_faster(self) -> float | None:
        return self.peer_seconds and self.peer_seconds / self.seconds


@dataclass
class Contest:
    feature: str
    size: Size
    input: str
    work: float  # in any unit that the cost should be proportional to
    ours: Call
    peers: Mapping[str, Call | float] = field(default_factory=dict)  # to time, or their seconds
    ways: Mapping[str, Call] = field(default_factory=dict)  # by their names in WAYS

    def run(self) -> Timing:
        """Time every call. The small input comes first, and loads what the larger ones need."""
        cold = self.size is SMALL
        seconds = cpu_seconds(self.ours, _LEAST_SECONDS, cold)
        peers = {
            name: cpu_seconds(peer, _LEAST_SECONDS, cold) if callable(peer) else peer
            for name, peer in self.peers.items()
        }
        fastest = min(peers, key=peers.__getitem__, default="")
        ways = {}
        for name, way in self.ways.items():
            if cold and name != "command":
                way()
            start = time.perf_counter()
            way()
            ways[name] = time.perf_counter() - start
        known = self.feature, self.size, self.input, self.work
        return Timing(*known, seconds, fastest, peers.get(fastest), ways)


def scaled(call: Call, share: float) -> float:
    """Estimate the seconds of a slow peer from a call that does that share of its work."""
    return cpu_seconds(call, _LEAST_SECONDS, warm_up=share >= 1) / min(share, 1)
