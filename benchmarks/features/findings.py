"""What the timings show: each subject's table, then the worst gaps and the costs that swell."""

from collections.abc import Mapping, Sequence

from benchmarks.features.contest import WAYS, Timing
from benchmarks.features.sizes import USUAL
from benchmarks.tables import print_table

Row = dict[str, object]
_SHOWN = 10
# Sorting, and outgrowing the CPU's caches, cost this much more for each unit of work.
_ORDINARY_GROWTH = 1.5


def print_subject(subject: str, timings: Sequence[Timing]) -> None:
    order = list(dict.fromkeys(timing.feature for timing in timings))
    ordered = sorted(timings, key=lambda timing: order.index(timing.feature))
    print_table(subject.capitalize(), [_beside_peer(each) | _ways(each) for each in ordered])


def print_findings(by_subject: Mapping[str, Sequence[Timing]]) -> None:
    timings = [
        timing._replace(feature=f"{subject}: {timing.feature}")
        for subject, own in by_subject.items()
        for timing in own
    ]
    if served := [timing for timing in timings if timing.ways]:
        served.sort(key=lambda timing: timing.seconds - max(timing.ways.values()))
        print_table("Most time added by a way in", [_own(t) | _ways(t) for t in served[:_SHOWN]])
    raced = sorted(filter(lambda t: t.peer, timings), key=lambda t: t.times_faster or 0)
    slower = sum((timing.times_faster or 0) < 1 for timing in raced)
    title = f"Worst gaps first: {slower} of {len(raced)} are slower than their peer"
    print_table(title, [_beside_peer(timing) for timing in raced[: max(_SHOWN, slower)]])
    if swelling := _swelling(timings):
        print_table("Costs that grow faster than their input", swelling)
    elif any(timing.size.cells > USUAL.cells for timing in timings):
        print("\nNo cost grows faster than its input.")


def _swelling(timings: Sequence[Timing]) -> list[Row]:
    """Compare each larger input with the usual one."""
    usual = {timing.feature: timing for timing in timings if timing.size is USUAL}
    found = []
    for large in timings:
        base = usual.get(large.feature)
        if base is None or large.work <= base.work:
            continue
        work, cost = large.work / base.work, large.seconds / base.seconds
        if cost > _ORDINARY_GROWTH * work:
            row = _own(large) | {"× the input": work, "× the time": cost}
            if large.peer_seconds and base.peer_seconds:
                row["× the peer's time"] = large.peer_seconds / base.peer_seconds
            found.append((cost / work, row))
    return [row for _, row in sorted(found, key=lambda pair: -pair[0])]


def _own(timing: Timing) -> Row:
    return {"feature": timing.feature, "input": timing.input, "ms": 1e3 * timing.seconds}


def _beside_peer(timing: Timing) -> Row:
    if timing.peer_seconds is None:
        return _own(timing) | dict.fromkeys(["fastest peer", "its ms", "times faster"], "")
    peer = {"fastest peer": timing.peer, "its ms": 1e3 * timing.peer_seconds}
    return _own(timing) | peer | {"times faster": timing.times_faster}


def _ways(timing: Timing) -> Row:
    return {f"{way}, ms": 1e3 * timing.ways[way] for way in WAYS if way in timing.ways}
