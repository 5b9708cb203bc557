"""How the leader does class by class, and which classes it mixes up."""

from itertools import combinations

from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.findings.types import ClassScore, ConfusedPair, Interval
from seqplan_service.tables.confusion import (
    CLASS_METRICS,
    class_values,
    confusion_counts,
    shares_of,
)
from seqplan_service.tables.source import JobResults

WORTH_NAMING = 0.02  # of a class's samples


def class_scores(results: JobResults, board: Leaderboard) -> list[ClassScore]:
    """Return none for two classes, of which sensitivity and specificity say it all."""
    study, focus = results.study, board.grid.focus
    if board.classes == 2:
        return []
    counts = confusion_counts(results, focus)[board.leader]
    if not counts.any(axis=1).all():
        return []
    values = {
        (each.label, each.metric): Interval(mean=each.mean, low=each.low, high=each.high)
        for each in class_values(results, focus, board.leader)
        if each.replicates
    }
    return [
        ClassScore(
            name=name,
            called=shares.tolist(),
            **{metric: values.get((name, metric)) for metric in CLASS_METRICS},
        )
        for name, shares in zip(
            study.class_names(study.scenarios[focus]), shares_of(counts), strict=True
        )
    ]


def confused_pairs(scores: list[ClassScore]) -> list[ConfusedPair]:
    pairs = []
    for one, other in combinations(range(len(scores)), 2):
        if scores[one].called[other] < scores[other].called[one]:
            one, other = other, one
        pairs.append(
            ConfusedPair(
                label=scores[one].name,
                called=scores[other].name,
                share=scores[one].called[other],
                reverse_share=scores[other].called[one],
            )
        )
    pairs.sort(key=lambda pair: -pair.share - pair.reverse_share)
    return [pair for pair in pairs if pair.share >= WORTH_NAMING]
