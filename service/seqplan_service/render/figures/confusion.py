"""What the leader takes each class for."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.render.figures import pipeline_styles as styles
from seqplan_service.render.figures.chart import Chart, Figure, Panel, Scale, text_width
from seqplan_service.render.scenarios import context_of
from seqplan_service.tables.confusion import confusion_counts, shares_of
from seqplan_service.tables.source import JobResults
from seqplan_service.words import label
from seqplan_workers.arrays import Floats

_ROOM = 5.6  # inches, for the names of the columns and of one row


def figures(results: JobResults, board: Leaderboard) -> Iterator[Figure]:
    if (shares := shown_shares(results, board)) is not None:
        yield Figure("confusion", caption(board), partial(_chart, board, shares))


def shown_shares(results: JobResults, board: Leaderboard) -> Floats | None:
    """True × called. Two made-up classes have nothing to show that their metrics do not."""
    if board.classes == 2 and board.grid.kind != "evaluation":
        return None
    counts = confusion_counts(results, board.grid.focus)[board.leader]
    return shares_of(counts) if counts.any() and counts.any(axis=1).all() else None


def caption(board: Leaderboard) -> str:
    return (
        f"What “{styles.title(board, board.leader)}” takes the test samples of each class for, in "
        "percent. Each row adds up to 100, and the diagonal is right."
    )


def class_names(board: Leaderboard) -> list[str]:
    study = board.grid.study
    return [label(name, 24) for name in study.class_names(study.scenarios[board.grid.focus])]


def _chart(board: Leaderboard, shares: Floats) -> Chart:
    rows = columns = class_names(board)
    if (max(map(text_width, rows)) + 0.1) * (len(rows) + 1) > _ROOM:
        columns = [chr(ord("A") + place) for place in range(len(rows))]
        rows = [f"{name} ({letter})" for name, letter in zip(rows, columns, strict=True)]
    places = np.arange(len(rows), dtype=float).tolist()
    x = Scale("taken for", ticks=dict(zip(places, columns, strict=True)))
    y = Scale("true class", ticks=dict(zip(places, rows, strict=True)))
    height = min(0.36 * len(rows), 0.9 + 0.16 * len(rows))
    return Chart(
        [Panel("", [], x, y, cells=shares)], note=context_of(board.grid), panel_height=height
    )
