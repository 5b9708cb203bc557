"""Reading a job once. `render.findings` adds the words."""

from collections.abc import Callable
from typing import Any

from seqplan_service.advice.advising import provisional_design
from seqplan_service.cautions import Caution
from seqplan_service.findings import evaluation, forecast, simulation
from seqplan_service.findings.asked import advice_of, asked_metric, leading_metric, request_of
from seqplan_service.findings.classes import class_scores, confused_pairs
from seqplan_service.findings.comparison import lead_of, pipeline_scores
from seqplan_service.findings.leaderboard import Leaderboard, leaderboard_of, scores_of
from seqplan_service.findings.privacy import for_reader
from seqplan_service.findings.trends import trends_of
from seqplan_service.findings.types import Findings, Focus, Replicates
from seqplan_service.tables.baseline import misleading_baseline
from seqplan_service.tables.memoize import memoized
from seqplan_service.tables.notes import commonest_failure
from seqplan_service.tables.parts import declared, kind_of
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise
from seqplan_workers.metrics import metric_of
from seqplan_workers.models.base import Kind

_FEWEST_FOR_A_DESIGN = 4  # replicates of every scenario
# Each returns the fields of `Findings` that its kind of study has.
_READERS: dict[Kind, Callable[[JobResults, Leaderboard | None], dict[str, Any]]] = {
    "simulation": simulation.facts,
    "evaluation": evaluation.facts,
    "forecast": forecast.facts,
}


@memoized
def findings_of(results: JobResults) -> Findings:
    study, board = results.study, leaderboard_of(results)
    scenario = study.scenarios[board.grid.focus if board else 0]
    facts = _of_leader(results, board) if board else {}
    facts |= _READERS[kind_of(scenario)](results, board)
    cautions = [*facts.pop("cautions", []), *_unscored(results)]
    replicates, request = _replicates(results), request_of(results)
    is_ripe = replicates.least >= _FEWEST_FOR_A_DESIGN and not facts.get("objection")
    if request and results.advice_due and is_ripe:
        facts["provisional"] = provisional_design(results, request)
    findings = Findings(
        kind=kind_of(scenario),
        complete=results.complete,
        replicates=replicates,
        metric=leading_metric(results),
        class_count=scenario.shape.classes,
        has_realistic_depth=declared(scenario).realistic_depth,
        takes_advice=all(kind_of(each) != "evaluation" for each in study.scenarios),
        advice_due=results.advice_due,
        advice=advice_of(results),
        cautions=[Caution(code="advice_due")] * results.advice_due + cautions,
        **facts,
    )
    return for_reader(results, findings)


def _of_leader(results: JobResults, board: Leaderboard) -> dict[str, Any]:
    grid, partner = board.grid, metric_of(board.metric, board.classes).partner
    classes = class_scores(results, board)
    return {
        "focus": Focus(scenario=grid.focus, averaged_over=len(board.scenarios)),
        "leaderboard": pipeline_scores(results, board),
        "partner": {
            name: scores_of(results, name).over(board.scenarios).mean[board.leader]
            for name in results.study.metrics
            if name == partner
        },
        "classes": classes,
        "confused": confused_pairs(classes),
        "lead": lead_of(board),
        "trends": trends_of(results, board),
        "baseline": misleading_baseline(board.metric, grid.study.scenarios[grid.focus].shape),
    }


def _replicates(results: JobResults) -> Replicates:
    study = results.study
    finished = summarise(results, study.metrics[0]).finished.max(axis=1)
    running = finished[study.active.any(axis=1)]
    return Replicates(
        least=running.min(),
        most=running.max(),
        finished=finished.sum(),
        planned=study.replicates_by_scenario[study.active.any(axis=1)].sum(),
        precision=study.precision,
    )


def _unscored(results: JobResults) -> list[Caution]:
    """Fits that failed, and those for which the metric that was asked for has no value."""
    metric = asked_metric(results)
    summary = summarise(results, metric)
    shared = {"out_of": int(summary.finished.sum()), "metric": metric}
    cautions = []
    if failed := int(summary.failed.sum()):
        values = {"fits": failed, "reason": commonest_failure(results), **shared}
        cautions.append(Caution(code="failed_fits", values=values))
    if undefined := int(summary.undefined.sum()):
        cautions.append(Caution(code="undefined_metric", values={"fits": undefined, **shared}))
    return cautions
