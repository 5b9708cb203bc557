"""A dataset's held-out predictions: the ROC curve and calibration. Only its owner gets them."""

from collections.abc import Iterator
from functools import partial

from seqplan_service.datasets.labels import positive_of
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.render.figures import pipeline_styles as styles
from seqplan_service.render.figures.chart import Chart, Figure, Look, Series
from seqplan_service.render.figures.squares import calibration_chart, roc_chart
from seqplan_service.render.scenarios import context_of
from seqplan_service.tables.prediction_curves import calibration, hardest_classes, roc_points
from seqplan_service.tables.predictions import HeldOut, held_out
from seqplan_service.tables.source import JobResults
from seqplan_service.words import label

_MOST_CLASSES = 7  # that have colours of their own


def figures(results: JobResults, board: Leaderboard) -> Iterator[Figure]:
    held = held_out(results, board.grid.focus)
    if not held or not held.are_probabilities or not held.times_tested[board.leader].any():
        return
    subject, found = f", for “{styles.title(board, board.leader)}”", "of each class"
    if positive := positive_of(held.facts.classes):
        subject, found = "", f"“{label(positive)}” samples"
    caption = (
        f"ROC curves of the held-out predictions of all splits{subject}. Lowering the threshold "
        f"finds more {found}, at the price of more false alarms."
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
    """Of two classes, a curve for each pipeline. Of more, the leader's for each class."""
    draw = _by_pipeline if positive_of(held.facts.classes) else _by_class
    return roc_chart(*draw(board, held))


def _by_pipeline(board: Leaderboard, held: HeldOut) -> tuple[list[Series], str]:
    curves = [
        Series(styles.title(board, pipeline), *roc_points(held, pipeline, 1), look, "curve")
        for pipeline, look in styles.looks(board).items()
        if held.times_tested[pipeline].any()
    ]
    return curves, styles.note(board, context_of(board.grid))


def _by_class(board: Leaderboard, held: HeldOut) -> tuple[list[Series], str]:
    hardest, names = hardest_classes(held, board.leader, _MOST_CLASSES), held.facts.classes
    curves = [
        Series(f"“{label(names[own], 24)}”", *points, Look.numbered(place), "curve")
        for place, (own, points) in enumerate(hardest.items())
    ]
    left_out = f"The {len(curves)} hardest are shown." * (len(curves) == _MOST_CLASSES < len(names))
    return (
        curves,
        f"{context_of(board.grid)} Each class is set against the rest. {left_out}".strip(),
    )


def _calibration(board: Leaderboard, held: HeldOut, balanced: bool) -> Chart:
    bins, look = calibration(held, board.leader, balanced), styles.looks(board)[board.leader]
    return calibration_chart(bins, positive_of(held.facts.classes), look, context_of(board.grid))
