"""A dataset's held-out predictions: the ROC curve and calibration. Only its owner gets them."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.render.figures import pipeline_styles as styles
from seqplan_service.render.figures.chart import GREY, Chart, Figure, Look, Panel, Scale, Series
from seqplan_service.tables.prediction_curves import calibration, roc_points
from seqplan_service.tables.predictions import HeldOut, held_out
from seqplan_service.tables.source import JobResults
from seqplan_service.words import label


def figures(results: JobResults, board: Leaderboard) -> Iterator[Figure]:
    held = held_out(results, board.grid.focus)
    if not held or not held.are_probabilities or not held.times_tested[board.leader].any():
        return
    caption = (
        "ROC curves of the held-out predictions of all splits. Lowering the threshold finds more "
        f"“{label(held.facts.classes[1])}” samples, at the price of more false alarms."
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
    tested = held.times_tested
    curves = [
        Series(styles.title(board, pipeline), *roc_points(held, pipeline), look, "curve")
        for pipeline, look in styles.looks(board).items()
        if tested[pipeline].any()
    ]
    x, y = _share("false alarms (1 − specificity)"), _share("sensitivity")
    return _square([*curves, _diagonal("guessing")], x, y, styles.note(board, board.grid.context()))


def _calibration(board: Leaderboard, held: HeldOut, balanced: bool) -> Chart:
    predicted, observed, low, high = calibration(held, board.leader, balanced)
    look, name = styles.looks(board)[board.leader], label(held.facts.classes[1], 20)
    series = [_diagonal(""), Series("", predicted, observed, look, whiskers=(low, high))]
    x, y = _share(f"predicted probability of “{name}”"), _share(f"share that is “{name}”")
    return _square(series, x, y, board.grid.context())


def _square(series: list[Series], x: Scale, y: Scale, note: str) -> Chart:
    return Chart([Panel("", series, x, y)], note=note, panel_height=2.3, is_square=True)


def _diagonal(name: str) -> Series:
    ends = np.array([0.0, 1.0])
    return Series(name, ends, ends, Look(GREY, dashed=True), "curve")


def _share(name: str) -> Scale:
    return Scale(name, "percent", bounds=(0, 1))
