"""The pipelines side by side, and whether the leader's lead means anything."""

import numpy as np

from seqplan_service.findings.leaderboard import Leaderboard, overall_ranks
from seqplan_service.findings.types import Lead, PipelineScore, Ranking
from seqplan_service.tables.parts import knows_markers, panel_size
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise
from seqplan_workers.metrics import metric_of


def pipeline_scores(results: JobResults, board: Leaderboard) -> list[PipelineScore]:
    summary, focus = summarise(results, board.metric), board.grid.focus
    _, ranks = overall_ranks(results)
    pipelines, is_one = results.study.pipelines, len(board.scenarios) == 1
    return [
        PipelineScore(
            pipeline=place,
            title=pipelines[place].title,
            genes=panel_size(pipelines[place]),
            is_yardstick=knows_markers(pipelines[place]),
            replicates=summary.count[board.scenarios, place].sum(),
            **{name: values[place] for name, values in board.means._asdict().items()},
            q05=summary.q05[focus, place] if is_one else None,
            q95=summary.q95[focus, place] if is_one else None,
            difference=board.differences.mean[place],
            difference_se=board.differences.se[place],
            difference_low=board.differences.low[place],
            difference_high=board.differences.high[place],
            mean_rank=ranks.mean[place],
        )
        for place in board.order
    ]


def lead_of(board: Leaderboard) -> Lead | None:
    sign, differences = metric_of(board.metric).sign, board.differences
    lows, highs = np.sort([sign * differences.low, sign * differences.high], axis=0)
    if not board.rivals or np.isnan(lows[second := board.rivals[0]]):
        return None
    margin = sign * differences.mean[second]
    beaten = [rival for rival in board.rivals if lows[rival] > 0]
    close = [rival for rival in board.rivals if rival not in beaten]
    verdict = "too_close" if close else "clear"
    return Lead(
        runner_up=second,
        margin=margin,
        se=differences.se[second],
        low=lows[second],
        high=highs[second],
        verdict="tie" if abs(margin) < 1e-12 else "behind" if highs[second] < 0 else verdict,
        close=close,
        beaten=beaten,
    )


def ranking_of(results: JobResults, board: Leaderboard) -> Ranking | None:
    scenarios, ranks = overall_ranks(results)
    metrics = len(results.study.metrics)
    best = max([board.leader, *board.rivals], key=lambda p: np.nan_to_num(ranks.mean[p]))
    if not board.rivals or scenarios * metrics == 1 or np.isnan(ranks.mean[best]):
        return None
    return Ranking(pipeline=best, mean_rank=ranks.mean[best], scenarios=scenarios, metrics=metrics)
