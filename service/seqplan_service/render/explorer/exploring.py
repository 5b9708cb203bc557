"""Putting the page together for what a reader has chosen."""

from collections.abc import Mapping

from seqplan_service.findings.classes import class_scores
from seqplan_service.findings.leaderboard import Leaderboard, leaderboard_at, leaderboard_of
from seqplan_service.findings.types import Findings
from seqplan_service.render import figures
from seqplan_service.render.classes import class_scores_table
from seqplan_service.render.covariates import covariate_tables
from seqplan_service.render.explorer.choices import Choices, choices_from
from seqplan_service.render.explorer.filters import filters_of
from seqplan_service.render.explorer.numbers import (
    confusion_square,
    numbers_table,
    rank_bars,
    unscored,
)
from seqplan_service.render.explorer.plots import (
    evidence_plots,
    frontier_plot,
    key_of,
    prediction_plots,
)
from seqplan_service.render.explorer.types import Checks, Evidence, Explorer
from seqplan_service.render.figures import pipeline_styles as styles
from seqplan_service.render.figures.chart import Look
from seqplan_service.render.findings import worded_findings
from seqplan_service.render.scenarios import scenario_name
from seqplan_service.render.wrong_samples import wrong_samples_table
from seqplan_service.tables.source import JobResults

_AS_IMAGES = ("fit",)  # of many panels


def explored(results: JobResults, asked: Mapping[str, str]) -> Explorer:
    findings, opening = worded_findings(results), leaderboard_of(results)
    if findings.objection or opening is None:
        return Explorer(findings=findings)
    advice = findings.advice
    return Explorer(
        findings=findings,
        frontier=frontier_plot(advice) if advice and advice.frontier else None,
        evidence=_evidence(results, findings, opening, choices_from(results, opening.grid, asked)),
        checks=_checks(results, findings, opening),
    )


def _evidence(
    results: JobResults, findings: Findings, opening: Leaderboard, choices: Choices
) -> Evidence:
    filters, notes = filters_of(choices), unscored(results, choices)
    board = leaderboard_at(results, choices.grid, choices.metric, choices.pipelines)
    if board is None:
        none = f"These choices have no results{'' if results.complete else ' so far'}."
        return Evidence(filters=filters, notes=notes or [none])
    looks, classes = _looks(board, opening), class_scores(results, board)
    notes += [_beside_the_answer(findings, board), styles.note(board, "")]
    return Evidence(
        filters=filters,
        notes=list(filter(None, notes)),
        legend=[key_of(styles.title(board, p), look) for p, look in looks.items()],
        plots=evidence_plots(results, board, looks),
        ranks=rank_bars(results, board, looks),
        table=numbers_table(results, board),
        confusion=confusion_square(results, board),
        classes=class_scores_table(board, classes) if classes else None,
    )


def _looks(board: Leaderboard, opening: Leaderboard) -> dict[int, Look]:
    """Pipelines look as they do in the report, unless the choices bring up others."""
    own, usual = styles.looks(board), styles.looks(opening)
    return {p: look for p, look in usual.items() if p in own} if set(own) <= set(usual) else own


def _beside_the_answer(findings: Findings, board: Leaderboard) -> str:
    """Say why a figure here may differ from the one in the answer."""
    if findings.is_corrected:
        return (
            "These are plain means over the splits. The first figure in the answer also allows "
            "for its pipeline’s being the best of several."
        )
    design = findings.advice and findings.advice.shown
    if not design or design.on_grid or design.scenario != board.grid.focus:
        return ""
    return (
        "The design in the answer lies between those of the grid. These figures are for the "
        f"nearest, with {scenario_name(board.grid, design.scenario)}."
    )


def _checks(results: JobResults, findings: Findings, board: Leaderboard) -> Checks | None:
    """A few splits say little of single samples, so these wait for the job's end."""
    if not (findings.complete and findings.samples):
        return None
    plots = list(prediction_plots(results, board))
    images = {name: text for name, text in figures.available(results).items() if name in _AS_IMAGES}
    tables = covariate_tables(findings)
    tables += [wrong_samples_table(findings)] if findings.wrong_samples else []
    return Checks(plots=plots, figures=images, tables=tables) if plots or images or tables else None
