"""What resampling a dataset finds: the score beside its controls."""

from typing import Any

from seqplan_service.cautions import Caution
from seqplan_service.findings import real_samples
from seqplan_service.findings.covariates import covariates_beside
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.findings.trends import condition_range
from seqplan_service.findings.types import Headline, Interval, Shuffled
from seqplan_service.findings.wrong_samples import nearly_always_wrong
from seqplan_service.tables.best_of import corrected_leader
from seqplan_service.tables.parts import controls_of
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise
from seqplan_workers.models.base import Control


def facts(results: JobResults, board: Leaderboard | None) -> dict[str, Any]:
    found = real_samples.facts(results, board)
    if (signal := found.get("signal")) and not signal.found:
        values = {"p": signal.p, "is_too_small": signal.is_too_small}
        found["cautions"].insert(0, Caution(code="may_be_chance", values=values))
    if not signal and results.complete:  # release 0.1.0 stored no such test
        found["cautions"].append(Caution(code="chance_not_tested"))
    if board is None:
        return found
    if (batches := found.get("batches")) and (matched := _control(results, board, "matched")):
        found["batches"] = batches.model_copy(update={"matched": matched})
    if shuffled := _control(results, board, "shuffled"):
        found["shuffled"] = Shuffled(mean=shuffled.mean, within=batches and batches.check.column)
    if not signal or signal.found:  # by chance alone, some samples are always wrong
        found["wrong_samples"] = nearly_always_wrong(results, board)
    return found | {
        "headline": headline_of(results, board),
        "covariates": covariates_beside(results, board),
        "conditions": condition_range(results, board),
    }


def headline_of(results: JobResults, board: Leaderboard) -> Headline:
    candidates = [board.leader, *board.rivals]
    mean, _, low, high = (each[board.leader] for each in board.means)
    uncorrected = None
    if len(board.scenarios) == 1 and (
        corrected := corrected_leader(results, board.metric, board.grid.focus, candidates)
    ):
        uncorrected, (mean, low, high) = mean, corrected
    return Headline(mean=mean, low=low, high=high, best_of=len(candidates), uncorrected=uncorrected)


def _control(results: JobResults, board: Leaderboard, kind: Control) -> Interval | None:
    summary, leader = summarise(results, board.metric), board.leader
    for place, scenario in enumerate(results.study.scenarios):
        is_beside_the_answer = controls_of(scenario) == [kind] and not board.grid.included[place]
        if is_beside_the_answer and summary.count[place, leader]:
            mean, low, high = (a[place, leader] for a in (summary.mean, summary.low, summary.high))
            return Interval(mean=mean, low=low, high=high)
    return None
