"""The chosen pipelines' figures, and why some have none."""

import numpy as np

from seqplan_service.advice.types import Table
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.render.comparison import compared
from seqplan_service.render.explorer.choices import Choices
from seqplan_service.render.explorer.plots import key_of
from seqplan_service.render.explorer.types import Bar, Bars, Shaded
from seqplan_service.render.figures import confusion
from seqplan_service.render.figures import pipeline_styles as styles
from seqplan_service.render.figures.chart import Look
from seqplan_service.render.scenarios import context_of
from seqplan_service.tables.means import rank_scores
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise
from seqplan_service.words import listed


def numbers_table(results: JobResults, board: Leaderboard) -> Table:
    columns, caption = compared(results, board, board.order)
    summary = summarise(results, board.metric)
    tallies = {
        "Replicates": summary.count,
        "Failed": summary.failed,
        "Undefined": summary.undefined,
    }
    for title, tally in tallies.items():
        if (sums := tally[board.scenarios].sum(axis=0)[board.order]).any():
            columns[title] = [f"{number:,}" for number in sums]
    if "Undefined" in columns:
        caption += f" It is undefined where {board.measure.undefined_when}."
    return Table(
        name="pipelines",
        caption=f"{caption} {context_of(board.grid, free=board.grid.averaged())}".strip(),
        header=list(columns),
        rows=[list(row) for row in zip(*columns.values(), strict=True)],
        strong_row=0 if len(board.order) > 1 else None,
    )


def confusion_square(results: JobResults, board: Leaderboard) -> Shaded | None:
    if (shares := confusion.shown_shares(results, board)) is None:
        return None
    return Shaded(
        title="Which classes get confused",
        note=f"{confusion.caption(board)} {context_of(board.grid)}".strip(),
        names=confusion.class_names(board),
        cells=[[(share, f"{100 * share:.0f}") for share in row] for row in shares],
    )


def unscored(results: JobResults, choices: Choices) -> list[str]:
    """Name the pipelines that ran and have no value at all. They have no place in any order."""
    summary, scenarios = summarise(results, choices.metric), choices.grid.in_view()
    count, failed, undefined = (
        tally[scenarios].sum(axis=0) for tally in (summary.count, summary.failed, summary.undefined)
    )
    reasons = {
        choices.measure.undefined_when: undefined > 0,
        "every fit failed": (failed > 0) & (undefined == 0),
    }
    lacking, sentences = [p for p in choices.pipelines if not count[p]], []
    for reason, applies in reasons.items():
        pipelines = [results.study.pipelines[p] for p in lacking if applies[p]]
        if titles := listed(f"“{pipeline.title}”" for pipeline in pipelines):
            sentences.append(f"There is no {choices.measure.title} for {titles}: {reason}.")
    return sentences


def rank_bars(results: JobResults, board: Leaderboard, looks: dict[int, Look]) -> Bars | None:
    ranks = rank_scores(results).over(board.scenarios).mean
    ranked = int(results.study.active[board.scenarios].sum(axis=1).max())
    shown = sorted((p for p in looks if not np.isnan(ranks[p])), key=lambda p: -ranks[p])
    if ranked < 2 or not shown:
        return None
    metrics = len(results.study.metrics)
    notes = [
        context_of(board.grid, free=board.grid.averaged()),
        f"Higher is better: the best in a replicate gets {ranked}.",
        f"All {metrics} metrics count." * (metrics > 1),
    ]
    return Bars(
        title="Mean rank",
        note=" ".join(filter(None, notes)),
        bars=[
            Bar(
                key=key_of(styles.title(board, p), looks[p]),
                share=ranks[p] / ranked,
                text=f"{ranks[p]:.2f}",
            )
            for p in shown
        ],
    )
