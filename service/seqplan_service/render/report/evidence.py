"""The pipelines compared, the figures, and what the replicates had to say."""

import numpy as np

from seqplan_service.findings.asked import request_of
from seqplan_service.findings.leaderboard import (
    Leaderboard,
    fresh_figures,
    overall_ranks,
    scores_of,
)
from seqplan_service.render.classes import class_scores_table
from seqplan_service.render.comparison import compared
from seqplan_service.render.figures import REFUSED
from seqplan_service.render.findings import worded_findings
from seqplan_service.render.report import blocks
from seqplan_service.render.report.blocks import Block
from seqplan_service.render.scenarios import context_of
from seqplan_service.tables.baseline import has_unequal_classes, majority_baseline
from seqplan_service.tables.differences import best_first
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise
from seqplan_service.words import (
    MISSING,
    capital,
    larger,
    listed,
    metric_title,
    score,
    share_text,
)
from seqplan_workers.metrics import metric_of

_MOST_PIPELINES = 24
_MOST_COLUMNS = 6
_USUAL_THRESHOLD = (
    "From here on, each sample is called its likelier class. The design’s threshold is set for the "
    "target instead, so its sensitivity and specificity differ from those below."
)


def section(results: JobResults, board: Leaderboard, figure_names: list[str]) -> list[Block]:
    found = [blocks.heading("Evidence")]
    if objection := worded_findings(results).objection:
        found.append(blocks.paragraph(f"{objection.message} {REFUSED}"))
    if (request := request_of(results)) and request.clinical_targets:
        found.append(blocks.paragraph(_USUAL_THRESHOLD, keep_with_next=True))
    found.append(_comparison(results, board))
    if len(results.study.metrics) > 1:
        found.append(_all_metrics(results, board))
    if classes := worded_findings(results).classes:
        found.append(blocks.ready_table(class_scores_table(board, classes)))
    # The table above has these figures' numbers, and one set of densities is enough.
    left_out = {"ranks", "pipelines"}
    if any(name.startswith("densities-") for name in figure_names):
        left_out.add("densities")
    # These two go next to their tables.
    names = sorted(figure_names, key=lambda name: name not in ("confusion", "differences"))
    return found + [blocks.figure(results, name) for name in names if name not in left_out]


def _where(board: Leaderboard) -> str:
    context = context_of(board.grid, free=board.grid.averaged())
    left_out = len(board.order) - _MOST_PIPELINES
    return f"{context} {f'The worst {left_out} are left out.' if left_out > 0 else ''}".strip()


def _comparison(results: JobResults, board: Leaderboard) -> Block:
    order = board.order[:_MOST_PIPELINES]
    columns, caption = compared(results, board, order)
    if len(order) > 1:
        scenarios, ranks = overall_ranks(results)
        columns["Mean rank"] = [f"{ranks.mean[p]:.2f}".replace("nan", MISSING) for p in order]
        caption += " The highest rank is best."
        caption += f" Ranks are means over {scenarios:,} scenarios." * (scenarios > 1)
    rows = list(zip(*columns.values(), strict=True))
    return blocks.table(f"{caption} {_where(board)}", list(columns), rows, strong=[(0, 0), (0, 1)])


def _all_metrics(results: JobResults, board: Leaderboard) -> Block:
    study, order = results.study, board.order[:_MOST_COLUMNS]
    shape = study.scenarios[board.grid.focus].shape
    header = ["Metric", *(study.pipelines[pipeline].title for pipeline in order)]
    header += [f"Always the {larger(board.classes)} class"] * has_unequal_classes(shape)
    rows, strong, undefined = [], [], []
    for row, metric in enumerate(study.metrics):
        means = scores_of(results, metric).over(board.scenarios).mean[order]
        cells = [score(mean, metric) for mean in means]
        best = cells[best_first(means, metric)[0]]
        if len(set(cells)) > 1:
            strong += [(row, place + 1) for place, cell in enumerate(cells) if cell == best]
        cells += [score(majority_baseline(metric, shape), metric)] * has_unequal_classes(shape)
        rows.append([capital(metric_title(metric, board.classes)), *cells])
        summary, shown = summarise(results, metric), np.ix_(board.scenarios, np.array(order))
        if missing := summary.undefined[shown].sum():
            share = share_text(missing / summary.finished[shown].sum())
            where = metric_of(metric).undefined_when
            undefined.append(
                f"{metric_title(metric, board.classes)} in {share} of the fits, where {where}"
            )
    context = context_of(board.grid, free=board.grid.averaged())
    caption = f"Means of every metric{', the best in bold' if strong else ''}. {context}"
    fresh = [metric_title(name) for name in study.metrics if fresh_figures(results, name)]
    if fresh and len(board.scenarios) == 1:
        caption += f" The design’s fresh replicates count only for {listed(fresh)}."
    if len(order) < len(board.order):
        caption += f" The first {len(order)} pipelines are shown."
    if undefined:
        caption += f" Left out where undefined: {'; '.join(undefined)}."
    return blocks.table(caption, header, rows, strong=strong)
