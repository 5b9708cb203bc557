"""Covariates against genes, and the error by subgroup, for the answer, the report and the page."""

from seqplan_service.advice.types import Table
from seqplan_service.findings.types import Covariates, Findings, Interval
from seqplan_service.words import (
    MISSING,
    capital,
    gap,
    gap_with_unit,
    label,
    listed,
    score,
)

_MOST_SUBGROUPS = 60


def covariate_sentences(findings: Findings) -> str:
    if not (found := findings.covariates):
        return ""
    metric, scores = findings.metric, _scores(found)
    if len(scores) < 2:
        return ""
    each = listed(f"{score(value.mean, metric)} from {name}" for name, value in scores.items())
    sentences = [f"The {findings.measure.title} is {each}."]
    if (added := found.genes_add) and added.low is not None and added.high is not None:
        span = f"95% interval {gap(added.low, metric)} to {gap(added.high, metric)}"
        gain = f"{gap_with_unit(added.mean, metric)} ({span})"
        sentences.append(
            f"So the genes add something of their own: {gain}."
            if added.low > 0
            else f"These samples do not show that the genes add anything: their gain is {gain}."
        )
    return " ".join(sentences)


def covariate_tables(findings: Findings) -> list[Table]:
    if not (found := findings.covariates):
        return []
    tables = [_predictors(findings, found), _subgroups(findings, found)]
    return [table for table in tables if len(table.rows) > 1]


def _scores(found: Covariates) -> dict[str, Interval]:
    names = listed((f"“{label(column, 30)}”" for column in found.columns), 4)
    scores = {f"{names} alone": found.alone, "the genes alone": found.genes, "both": found.both}
    return {name: value for name, value in scores.items() if value}


def _span(low: float | None, high: float | None, metric: str) -> str:
    return MISSING if low is None else f"{score(low, metric)} to {score(high, metric)}"


def _predictors(findings: Findings, found: Covariates) -> Table:
    metric = findings.metric
    caption = (
        "Covariates against genes, on the same splits. Covariates enter a logistic regression. For "
        f"both, it also takes the held-out answers of “{findings.leaderboard[0].title}”."
    )
    rows = [
        [capital(name), score(value.mean, metric), _span(value.low, value.high, metric)]
        for name, value in _scores(found).items()
    ]
    header = ["Predicting from", capital(findings.measure.title), "95% interval"]
    return Table(name="covariates", caption=caption, header=header, rows=rows)


def _subgroups(findings: Findings, found: Covariates) -> Table:
    rows = [
        [
            label(each.covariate),
            label(each.subgroup),
            f"{each.samples_tested:,}",
            score(each.error, "error"),
            score(each.balanced_error, "balanced_error"),
            _span(each.low, each.high, "balanced_error"),
        ]
        for each in found.subgroups[:_MOST_SUBGROUPS]
    ]
    caption = f"The error of “{findings.leaderboard[0].title}” by subgroup."
    if any(each.balanced_error is None for each in found.subgroups):
        caption += " A subgroup that lacks a class has no balanced error."
    if len(found.subgroups) > len(rows):
        caption += f" The first {len(rows)} of {len(found.subgroups):,} are shown."
    header = ["Covariate", "Subgroup", "Samples", "Error", "Balanced error", "95% interval"]
    return Table(name="subgroups", caption=caption, header=header, rows=rows, text_columns=2)
