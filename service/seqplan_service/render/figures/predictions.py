"""A dataset's held-out predictions: the ROC curve and calibration. Only its owner gets them."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from seqplan_service.datasets.labels import positive_of
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.render.figures import pipeline_styles as styles
from seqplan_service.render.figures.chart import (
    COLOURS,
    GREY,
    Chart,
    Figure,
    Look,
    Panel,
    Scale,
    Series,
)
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
    x, y = _share("false alarms (1 − specificity)"), _share("sensitivity")
    return _square([*curves, _diagonal("guessing")], x, y, note)


def _calibration(board: Leaderboard, held: HeldOut, balanced: bool) -> Chart:
    predicted, observed, low, high = calibration(held, board.leader, balanced)
    look, positive = styles.looks(board)[board.leader], positive_of(held.facts.classes)
    series = [_diagonal(""), Series("", predicted, observed, look, whiskers=(low, high))]
    name = positive and f"“{label(positive, 20)}”"
    x = _share(f"predicted probability of {name or 'a class'}")
    y = _share(f"share that is {name or 'of that class'}")
    return _square(series, x, y, board.grid.context())


def _square(series: list[Series], x: Scale, y: Scale, note: str) -> Chart:
    return Chart([Panel("", series, x, y)], note=note, panel_height=2.3, is_square=True)


def _diagonal(name: str) -> Series:
    ends = np.array([0.0, 1.0])
    return Series(name, ends, ends, Look(GREY, dashed=True), "curve")


def _share(name: str) -> Scale:
    return Scale(name, "percent", bounds=(0, 1))
