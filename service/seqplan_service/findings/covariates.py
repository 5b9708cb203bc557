"""What the genes add to covariates such as age, and how the error differs between subgroups."""

from seqplan_service.findings.changes import change_between
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.findings.types import Covariates, Interval, Subgroup
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.subgroups import COLUMNS, subgroup_errors
from seqplan_service.tables.summary import summarise


def covariates_beside(results: JobResults, board: Leaderboard) -> Covariates | None:
    """Compare the leader at the focus with the scenarios that differ only in their predictors."""
    scenarios, focus, leader = results.study.scenarios, board.grid.focus, board.leader
    if not (columns := scenarios[focus].settings.get("covariates")):
        return None
    summary, own = summarise(results, board.metric), scenarios[focus].settings
    places = {
        scenario.settings["predictors"]: place
        for place, scenario in enumerate(scenarios)
        if scenario.settings | {"predictors": own["predictors"]} == own
        and summary.count[place, leader]
    }

    def score(predictors: str) -> Interval | None:
        if (place := places.get(predictors)) is None:
            return None
        mean, low, high = (
            each[place, leader] for each in (summary.mean, summary.low, summary.high)
        )
        return Interval(mean=mean, low=low, high=high)

    def gain_over(predictors: str) -> Interval | None:
        if not {predictors, "both"} <= places.keys():
            return None
        change = change_between(results, board, [places[predictors]], [places["both"]])
        gain = -board.measure.sign * change.mean
        return Interval(mean=gain, low=gain - change.margin, high=gain + change.margin)

    return Covariates(
        columns=columns,
        alone=score("covariates"),
        genes=score("genes"),
        both=score("both"),
        genes_add=gain_over("covariates"),
        covariates_add=gain_over("genes"),
        subgroups=[
            Subgroup(**dict(zip(COLUMNS, row, strict=True)))
            for pipeline, *row in subgroup_errors(results, focus)
            if pipeline == leader
        ],
    )
