"""Whether a dataset's result can be believed: shuffled labels, batches and confounders."""

from typing import Any

import numpy as np

from seqplan_service.datasets import confounding
from seqplan_service.datasets.donors import donor_column
from seqplan_service.findings.grid import is_batch_matched, is_shuffled
from seqplan_service.findings.leaderboard import Leaderboard, leaderboard_of
from seqplan_service.render.wording import counted, label, metric_title, score
from seqplan_service.tables.memoize import memoized
from seqplan_service.tables.parts import metric_of, model_of
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.models.base import Prepared
from seqplan_workers.models.pilot.verdicts import objection
from seqplan_workers.models.resample.cohort import column_name

_SIGNIFICANT = 0.05


def focus_settings(results: JobResults) -> dict[str, Any]:
    board = leaderboard_of(results)
    return results.study.scenarios[board.grid.focus if board else 0].settings


def focus_facts(results: JobResults) -> DatasetFacts | None:
    return results.study.datasets.get(focus_settings(results).get("dataset", ""))


@memoized
def pilot_fit(results: JobResults) -> Prepared | None:
    """The checks and verdicts of the model fitted to a pilot, if this is a forecast."""
    board = leaderboard_of(results)
    model = model_of(results.study.scenarios[board.grid.focus if board else 0])
    name = model.preparation() if model and model.name == "pilot" else None
    fit = results.prepared(name) if name else None
    return fit and {key: array for key, array in fit.items() if _is_check(key, array)}


def _is_check(key: str, array: np.ndarray) -> bool:
    return key.startswith("check_") or np.ndim(array) == 0


def pilot_objection(results: JobResults) -> str | None:
    """Say why the forecast should not be acted on, if there is a reason."""
    if results.advice and results.advice["verdict"] in ("no_signal", "confounded"):
        return results.advice["reason"]
    found = objection(fit) if (fit := pilot_fit(results)) else None
    return found[1] if found else None


def pilot_signal(results: JobResults) -> str:
    """For a pilot to which there is no objection."""
    if not (fit := pilot_fit(results)):
        return ""
    return (
        f"The pilot’s {int(fit['pilot_samples']):,} samples show a signal: their classes differ "
        f"more than shuffled labels do ({_p_text('=', float(fit['signal_p']))})."
    )


def _p_text(relation: str, p_value: float) -> str:
    return "\N{NO-BREAK SPACE}".join(["p", relation, f"{p_value:.2g}"])


@memoized
def batch_check(results: JobResults) -> confounding.BatchCheck | None:
    facts, settings = focus_facts(results), focus_settings(results)
    if facts is None or not settings.get("batch"):
        return None
    return confounding.batch_check(facts, settings["batch"], settings.get("min_reads"))


@memoized
def confounding_flags(results: JobResults) -> list[str]:
    """Name what else predicts the label. Declared donors and batches are dealt with already."""
    if (facts := focus_facts(results)) is None:
        return []
    settings = focus_settings(results)
    declared = [
        column_name(list(facts.columns), settings[field], field)
        for field in ("group", "batch")
        if settings.get(field)
    ]
    flags = [
        flag.message
        for flag in confounding.confounders(facts, settings.get("min_reads"))
        if flag.column not in declared
    ]
    if not settings.get("group") and (donors := donor_column(facts.columns)):
        flags.append(
            f"Column “{label(donors)}” looks like donors, but their samples were not kept "
            "together, which can make errors too low. Rerun with it as the group."
        )
    return flags


def batch_sentence(results: JobResults, board: Leaderboard, batch: confounding.BatchCheck) -> str:
    summary, leader = summarise(results, board.metric), board.leader
    matched = [
        place
        for place, scenario in enumerate(results.study.scenarios)
        if is_batch_matched(scenario) and not is_shuffled(scenario) and summary.count[place, leader]
    ]
    if not matched:
        return batch.message
    mean, low, high = (
        score(array[matched[0], leader], board.metric)
        for array in (summary.mean, summary.low, summary.high)
    )
    return (
        f"{batch.message} With batch taken into account, by matching the classes within each "
        f"batch, the {metric_title(board.metric)} is {mean} ({low} to {high})."
    )


def shuffle_test(results: JobResults, board: Leaderboard) -> tuple[bool, str] | None:
    """Return whether the real labels beat shuffled ones, and the sentence that says so.

    One split of each shuffle is set against the real labels' mean over many, which is cautious.
    """
    controls = [
        place
        for place, scenario in enumerate(results.study.scenarios)
        if is_shuffled(scenario) and not board.grid.included[place]
    ]
    if not controls:
        return None
    metric = board.metric
    sign = 1 if metric_of(metric).higher_is_better else -1
    shuffled = results.values(metric)[:, controls[0]]
    own = shuffled[:, board.leader][~np.isnan(shuffled[:, board.leader])]
    if len(own) == 0:
        return None
    as_good = int((sign * own >= sign * board.estimate.mean[board.leader] - 1e-12).sum())
    p_value = (1 + as_good) / (1 + len(own))
    batch = results.study.scenarios[controls[0]].settings.get("batch")
    how = f"labels shuffled within each {label(batch)}" if batch else "shuffled labels"
    evidence = (
        f"With {how} the {metric_title(metric)} is {score(own.mean(), metric)}, and "
        f"{as_good or 'none'} of {counted(len(own), 'shuffle')} did as well as the real labels "
        f"({_p_text('=' if as_good else '≤', p_value)})"
    )
    if p_value <= _SIGNIFICANT:
        return True, f"{evidence}, so the result is unlikely to be chance."
    if as_good == 0:
        return False, f"{evidence}; more replicates are needed to rule out chance."
    return False, f"{evidence}, which does not rule out chance."
