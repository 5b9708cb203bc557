"""The pipelines side by side, as columns of text for the report and the page."""

from seqplan_service.findings.leaderboard import Leaderboard, fresh_figures
from seqplan_service.tables.parts import knows_markers
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise
from seqplan_service.words import MISSING, capital, gap, is_share, score, with_errors
from seqplan_workers.arrays import Floats


def compared(
    results: JobResults, board: Leaderboard, order: list[int]
) -> tuple[dict[str, list[str]], str]:
    """Return the columns by their titles, and a caption."""
    grid, metric, means = board.grid, board.metric, board.means
    summary = summarise(results, metric)

    def ranges(low: Floats, high: Floats) -> list[str]:
        ends = [(score(low[p], metric), score(high[p], metric)) for p in order]
        return [MISSING if MISSING in pair else " to ".join(pair) for pair in ends]

    columns = {
        "Pipeline": [results.study.pipelines[p].title for p in order],
        "Mean": list(with_errors(means.mean, means.se, metric)[order]),
    }
    if results.study.datasets:
        name = "Forecast range" if grid.is_from_pilot else "Range for the dataset"
        columns[name] = ranges(means.low, means.high)
    elif not grid.averaged():
        columns["Nine in ten replicates"] = ranges(summary.q05[grid.focus], summary.q95[grid.focus])
    caption = (
        f"{capital(board.measure.title)} of each pipeline, ± one standard error of the simulation"
    )
    caption += " in percentage points." if is_share(metric) else "."
    if len(order) > 1:
        columns["Paired difference"] = [MISSING, *(_difference(board, p) for p in order[1:])]
        caption += " Differences are from the first row, with 95% intervals."
    if (fresh := fresh_figures(results, metric)) and [fresh[0].scenario] == list(board.scenarios):
        caption += (
            f" The design in the answer has the mean of its {fresh[0].replicates:,} fresh "
            "replicates, and other pipelines keep the distance from it that they had on the grid."
        )
    if any(knows_markers(results.study.pipelines[p]) for p in order):
        caption += " Pipelines given the true markers are a yardstick: no real study knows them."
    return columns, caption


def _difference(board: Leaderboard, pipeline: int) -> str:
    mean, _, low, high = (gap(each[pipeline], board.metric) for each in board.differences)
    return mean if low == MISSING else f"{mean} ({low} to {high})"
