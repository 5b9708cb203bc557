"""How much the leader's mean changes between scenarios, and how much of that could be luck."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from seqplan_service.findings.leaderboard import Leaderboard, scores_of
from seqplan_service.tables.covariance import dataset_covariance
from seqplan_service.tables.parts import kind_of, model_of
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.statistics import Moments, moments

_FEWEST_PAIRS = 10


class Change(NamedTuple):
    mean: float
    se: float  # from the number of replicates alone
    margin: float  # the change that luck would exceed one time in twenty


def change_between(
    results: JobResults, board: Leaderboard, first: list[int], last: list[int]
) -> Change:
    """From the mean over the first scenarios to that over the last."""
    mean, se, paired = _difference(results, board, first, last)
    variance, scenario = se**2, results.study.scenarios[last[-1]]
    # All splits of an evaluation share their samples, and so their luck. The spread between splits
    # overstates it if the test samples differ, and the predictions if there is a signal.
    if kind_of(scenario) == "evaluation" and (model := model_of(scenario)):
        spread, least = (
            float(model.lasting_variance(each, board.metric, scenario.shape))
            for each in (paired.sd**2, np.zeros_like(paired.sd))
        )
        seen = _variance_between_datasets(results, board, first + last)
        variance = min(variance + spread, max(variance, seen) + least)
    margin = stdtrit(paired.size - 1, 0.975) * np.sqrt(variance)
    return Change(mean, se, float(margin))


def mean_change(
    results: JobResults, board: Leaderboard, first: list[int], last: list[int]
) -> float:
    return _difference(results, board, first, last)[0]


def _difference(
    results: JobResults, board: Leaderboard, first: list[int], last: list[int]
) -> tuple[float, float, Moments]:
    """The mean and its SE, over the replicates that both sides have if those are enough.

    Scenarios that share draws differ more surely than their own errors suggest.
    """
    values = scores_of(results, board.metric).replicates[..., board.leader]
    before, after = (values[:, scenarios].mean(axis=1) for scenarios in (first, last))
    if (paired := moments(after - before)).size >= _FEWEST_PAIRS:
        return float(paired.mean), float(paired.se), paired
    start, end = moments(before), moments(after)
    return float(end.mean - start.mean), float(np.hypot(start.se, end.se)), paired


def _variance_between_datasets(results: JobResults, board: Leaderboard, ends: list[int]) -> float:
    """Of the change between two scenarios. Without their predictions it has no bound."""
    if len(ends) != 2:
        return np.inf
    both = dataset_covariance(results, board.metric, ends, [board.leader])
    return np.inf if both is None else float(np.trace(both) - 2 * both[0, 1])
