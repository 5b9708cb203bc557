"""Which pipelines a figure shows, each with the same look in every figure."""

from collections import Counter

from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.render.figures.chart import Look
from seqplan_service.words import label

_MOST = 6


def looks(board: Leaderboard) -> dict[int, Look]:
    """The best few pipelines. A classifier's second variant has its colour, and is dashed."""
    pipelines = board.grid.study.pipelines
    best = board.order[:_MOST]
    classifier = {place: pipelines[place].fields.get("classifier") for place in best}
    if max(Counter(classifier.values()).values()) > 2:
        return {place: Look.numbered(number) for number, place in enumerate(sorted(best))}
    names = list(dict.fromkeys(classifier[place] for place in sorted(best)))
    first = {name: next(p for p in best if classifier[p] == name) for name in names}
    found = {
        p: Look.numbered(names.index(name), p != first[name]) for p, name in classifier.items()
    }
    return dict(sorted(found.items(), key=lambda item: (names.index(classifier[item[0]]), item[1])))


def title(board: Leaderboard, pipeline: int) -> str:
    return label(board.grid.study.pipelines[pipeline].title, 56)


def range_meaning(board: Leaderboard) -> str:
    if board.grid.is_from_pilot:
        return "holds 80% of the studies that are consistent with the pilot"
    return "is the range that a dataset of this size leaves open"


def note(board: Leaderboard, context: str, shown: int = _MOST) -> str:
    """Add to what is held fixed that some pipelines are left out, if they are."""
    total = len(board.order)
    left_out = f"The best {shown} of {total} pipelines are shown." if total > shown else ""
    return f"{context} {left_out}".strip()
