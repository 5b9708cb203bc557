"""The samples that the leader nearly always gets wrong. Only the dataset's owner learns of them."""

import numpy as np

from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.findings.types import WrongSample
from seqplan_service.tables.predictions import held_out
from seqplan_service.tables.source import JobResults

_NEARLY_ALWAYS = 0.9
_FEWEST_TESTS = 3


def nearly_always_wrong(results: JobResults, board: Leaderboard) -> list[WrongSample]:
    """Those of whose wrong class it is surest come first."""
    if (held := held_out(results, board.grid.focus)) is None:
        return []
    tested, wrong, own = (
        each[board.leader]
        for each in (held.times_tested, held.times_wrong, held.of_labels(held.probabilities))
    )
    found = np.flatnonzero((tested >= _FEWEST_TESTS) & (wrong >= _NEARLY_ALWAYS * tested))
    return [
        WrongSample(
            sample=held.facts.samples[row],
            label=held.facts.classes[held.facts.labels[row]],
            called=held.facts.classes[held.times_called[board.leader, row].argmax()],
            times_tested=tested[row],
            times_wrong=wrong[row],
            probability_of_label=own[row],
        )
        for row in found[np.argsort(own[found], kind="stable")]
    ]
