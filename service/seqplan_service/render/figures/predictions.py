"""A dataset's held-out predictions: the ROC curve and calibration. Only its owner gets them."""

from collections.abc import Iterator
from functools import partial

from seqplan_service.datasets.labels import positive_of
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.render.figures import pipeline_styles as styles
from seqplan_service.render.figures.chart import COLOURS, Chart, Figure, Look, Series
from seqplan_service.render.figures.squares import calibration_chart, roc_chart
from seqplan_service.tables.prediction_curves import calibration, roc_points, telling_classes
from seqplan_service.tables.predictions import HeldOut, held_out
from seqplan_service.tables.source import JobResults
from seqplan_service.words import label


def figures(results: JobResults, board: Leaderboard) -> Iterator[Figure]:
    held = held_out(results, board.grid.focus)
    if not held or not held.are_probabilities or not held.times_tested[board.leader].any():
        return
    positive = positive_of(held.facts.classes)
    caption = (
        "ROC curves of the held-out predictions of all splits"
        + (
            ""
            if positive
            else f", for “{styles.title(board, board.leader)}”: each class against the rest"
        )
        + ". Lowering the threshold finds more "
        + (f"“{label(positive)}” samples" if positive else "of a class")
        + ", at the price of more false alarms."
    )
    yield Figure("roc", caption, partial(_roc, board, held))
    balanced = results.study.pipelines[board.leader].fields.get("class_weight") == "balanced"
    caption = (
        f"Whether the probabilities of “{styles.title(board, board.leader)}” mean what they say: "
        "near the diagonal, they do. Whiskers are rough 95% intervals."
    )
    caption += " The classes count as equally common, as they did in fitting." * balanced
    yield Figure("calibration", caption, partial(_calibration, board, held, balanced))


def _roc(board: Leaderboard, held: HeldOut) -> Chart:
    """A curve for each pipeline where one class says it all, and else for each of the leader's."""
    classes, tested, note = telling_classes(held), held.times_tested, board.grid.context()
    if len(classes) == 1:
        looks, note = styles.looks(board), styles.note(board, note)
        lines = [(styles.title(board, p), p, classes[0], look) for p, look in looks.items()]
    else:
        lines = [
            (
                f"“{label(name, 24)}”",
                board.leader,
                own,
                Look.numbered(own, own // len(COLOURS) == 1),
            )
            for own, name in enumerate(held.facts.classes)
        ]
    curves = [
        Series(name, *roc_points(held, pipeline, own), look, "curve")
        for name, pipeline, own, look in lines
        if tested[pipeline, held.labels == own].any()
    ]
    return roc_chart(curves, note)


def _calibration(board: Leaderboard, held: HeldOut, balanced: bool) -> Chart:
    bins, look = calibration(held, board.leader, balanced), styles.looks(board)[board.leader]
    return calibration_chart(bins, positive_of(held.facts.classes), look, board.grid.context())
