"""The answer in plain sentences: page one of the report."""

from typing import NamedTuple

import numpy as np

from seqplan_service.advice.types import AdviceRequest
from seqplan_service.advice.wording import money
from seqplan_service.findings import checks
from seqplan_service.findings.axes import level_in
from seqplan_service.findings.leaderboard import (
    Leaderboard,
    knows_markers,
    leaderboard_of,
    overall_ranks,
)
from seqplan_service.findings.trends import condition_range, depth_trend, size_trend
from seqplan_service.render.wording import (
    counted,
    gap,
    gap_with_unit,
    label,
    listed,
    metric_title,
    score,
)
from seqplan_service.tables.baseline import majority_baseline, needs_baseline
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise

_HARMLESS_BATCH_ERROR = 0.45
_PRICES = ("cost_per_sample", "cost_per_million_reads", "cost_per_donor")


class Answer(NamedTuple):
    headline: str
    findings: list[str]
    cautions: list[str]


def answer(results: JobResults) -> list[str]:
    headline, findings, cautions = full_answer(results)
    return [*filter(None, [partial_notice(results)]), headline, *findings, *cautions]


def partial_notice(results: JobResults) -> str | None:
    if results.complete:
        return None
    study = results.study
    finished = int(summarise(results, study.metrics[0]).finished.max(axis=1).sum())
    planned = study.replicates * len(study.scenarios)
    out_of = f" of {'at most ' if study.precision else ''}{planned:,}" if planned > finished else ""
    return (
        f"These results are partial: the job has not finished. They rest on {finished:,}{out_of} "
        "replicates over all scenarios, and may change."
    )


def full_answer(results: JobResults) -> Answer:
    cautions = [*checks.confounding_flags(results), *_failures(results), *_cheaper(results)]
    if (board := leaderboard_of(results)) is None:
        title = metric_title(results.study.metrics[0])
        return Answer(f"No replicate has given a value of {title}, so far.", [], cautions)
    if objection := checks.pilot_objection(results):
        # Figures from a pilot that shows nothing would only be quoted out of context.
        return Answer(objection, [], cautions)
    headline, findings = _performance(results, board), []
    if results.advice:
        headline, findings = results.advice["reason"], [headline] * (not results.advice["design"])
    findings += [trend(results, board) for trend in (size_trend, depth_trend, condition_range)]
    if not results.advice:
        findings += [_lead(board), _ranking(results, board)]
    findings.append(_baseline(board))
    if shuffles := checks.shuffle_test(results, board):
        is_signal, sentence = shuffles
        (findings if is_signal else cautions).insert(0, sentence)
    findings += [checks.pilot_signal(results), _default_prices(results)]
    if batch := checks.batch_check(results):
        sentence = checks.batch_sentence(results, board, batch)
        if not batch.separable and not results.advice:
            # The error would be quoted as the classes', and may be the batches' alone.
            cautions.insert(0, headline)
            headline = sentence
        elif batch.separable and batch.balanced_error > _HARMLESS_BATCH_ERROR:
            findings.append(sentence)
        else:
            cautions.insert(0, sentence)
    return Answer(headline, list(filter(None, findings)), cautions)


def _title(board: Leaderboard, pipeline: int) -> str:
    return f"“{board.grid.study.pipelines[pipeline].title}”"


def _rivals(board: Leaderboard) -> list[int]:
    pipelines = board.grid.study.pipelines
    kind = knows_markers(pipelines[board.leader])
    return [other for other in board.order[1:] if knows_markers(pipelines[other]) == kind]


def _setting(board: Leaderboard) -> str:
    grid = board.grid
    scenario = grid.study.scenarios[grid.focus]
    held = grid.held(grid.averaged())
    if "samples" not in grid.axes:
        held.insert(0, level_in(grid.study, scenario, "samples").phrase)
    if scenario.fields.get("reads") and len({s.fields["reads"] for s in grid.study.scenarios}) == 1:
        held.insert(1, level_in(grid.study, scenario, "reads").phrase)
    words = f"With {listed(held)}"
    if scenario.fields.get("labels") == "shuffled":
        words += " and shuffled labels"
    if grid.averages:
        words += f", averaged over {counted(len(board.scenarios), 'scenario')}"
    return words


def _performance(results: JobResults, board: Leaderboard) -> str:
    grid, metric, leader = board.grid, board.metric, board.leader
    mean, se, low, high = (array[leader] for array in board.estimate)
    who = f"the best pipeline, {_title(board, leader)}," if _rivals(board) else None
    verb = "is forecast to have" if grid.model == "pilot" else "has"
    claim = (
        f"{_setting(board)}, {who or _title(board, leader)} {verb} a mean "
        f"{metric_title(metric)} of {score(mean, metric)}"
    )
    if not np.isnan(low):
        facts = checks.focus_facts(results)
        classes = " from ".join(f"“{label(name)}”" for name in facts.classes[::-1]) if facts else ""
        span = f"{score(low, metric)} to {score(high, metric)}"
        doubt = (
            f"Given what the pilot leaves unknown, eight in ten such studies would give {span}"
            if grid.model == "pilot"
            else f"Given the size of the dataset, the true value may lie anywhere from {span}"
        )
        return f"{claim} in telling {classes}. {doubt}."
    if np.isnan(se):
        return f"{claim}. With one replicate, its uncertainty is unknown."
    claim += f" (standard error {gap_with_unit(se, metric)})."
    if grid.averages:
        return claim
    summary = summarise(results, metric)
    if summary.count[grid.focus, leader] < 10:  # too few to speak of nine in ten
        return claim
    least, most = (score(array[grid.focus, leader], metric) for array in (summary.q05, summary.q95))
    if least == most:
        return f"{claim} At least nine in ten replicates give {least}."
    return f"{claim} Nine in ten replicates fall between {least} and {most}."


def _lead(board: Leaderboard) -> str:
    if not (rivals := _rivals(board)) or np.isnan(board.difference_se[rivals[0]]):
        return ""
    metric, second = board.metric, rivals[0]
    lead, se = abs(board.difference[second]), board.difference_se[second]
    if lead < 1e-12:
        return f"{_title(board, second)} does equally well."
    facts = (
        f"The runner-up, {_title(board, second)}, is {gap_with_unit(lead, metric)} behind "
        f"(standard error {gap(se, metric)})"
    )
    estimate, leader = board.estimate, board.leader
    if lead <= 2 * se:
        return f"{facts}, which is too close to call."
    if estimate.low[leader] <= estimate.mean[second] <= estimate.high[leader]:
        return f"{facts}. That holds for these samples; on others the order could change."
    return f"{facts}, so the lead is more than simulation noise."


def _ranking(results: JobResults, board: Leaderboard) -> str:
    if not (rivals := _rivals(board)) or results.study.datasets:
        return ""
    scenarios, ranks = overall_ranks(results)
    metrics = len(results.study.metrics)
    best = max([board.leader, *rivals], key=lambda p: np.nan_to_num(ranks.mean[p]))
    if scenarios * metrics == 1 or np.isnan(ranks.mean[best]):
        return ""
    over = [counted(n, noun) for n, noun in ((scenarios, "scenario"), (metrics, "metric")) if n > 1]
    usable = len(rivals) + 1 < len(board.order)
    return (
        f"Over {listed(over)}, {_title(board, best)} ranks highest"
        f"{' of the pipelines that must find their own genes' if usable else ''}, with a mean rank "
        f"of {ranks.mean[best]:.2f} out of {len(board.order)}."
    )


def _baseline(board: Leaderboard) -> str:
    shape = board.grid.study.scenarios[board.grid.focus].shape
    baseline = majority_baseline(board.metric, shape)
    if not needs_baseline(board.metric, shape):
        return ""
    return (
        "The classes are unequal: always naming the larger one would score "
        f"{score(baseline, board.metric)} in {metric_title(board.metric)}."
    )


def _cheaper(results: JobResults) -> list[str]:
    """When several designs fail their confirmation, advice skips some cheaper ones."""
    if not (advice := results.advice) or not (design := advice["design"]):
        return []
    skipped = [
        other
        for other in advice["frontier"]
        if other["cost"] < design["cost"]
        and (other["probability"] or 0) >= advice["request"]["probability"]
    ]
    if not skipped:
        return []
    return [
        f"A cheaper design may do. Some, from {skipped[0]['samples']:,} samples at a cost of "
        f"{money(skipped[0]['cost'])}, seemed to meet the target too, but those tried on fresh "
        "replicates fell short, and the rest were not tried. More replicates would tell."
    ]


def _default_prices(results: JobResults) -> str:
    if not (advice := results.advice):
        return ""
    usual = AdviceRequest.model_validate({})
    if any(advice["request"][price] != getattr(usual, price) for price in _PRICES):
        return ""
    reads = f" and {usual.cost_per_million_reads:g} per million reads" * advice["covers_depth"]
    return (
        f"Costs use the default prices of {usual.cost_per_sample:g} per sample{reads}. "
        "Other prices may change the design."
    )


def _failures(results: JobResults) -> list[str]:
    summary = summarise(results, results.study.metrics[0])
    if not (failed := int(summary.failed.sum())):
        return []
    return [
        f"{failed:,} of {counted(int(summary.finished.sum()), 'fit')} failed. Means cover the "
        "fits that worked, and a failed fit ranks last. The notes give the reasons."
    ]
