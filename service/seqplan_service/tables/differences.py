"""How far each pipeline is from a scenario's best, paired within replicates."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from seqplan_service.tables.parts import model_of
from seqplan_service.tables.rows import table_of_cells
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.statistics import (
    Moments,
    averaged,
    joined,
    moments,
    ratio,
    scenario_blocks,
)
from seqplan_service.tables.summary import summarise
from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.metrics import metric_of
from seqplan_workers.study import Scenario

_MISSES = 0.05


class Differences(NamedTuple):
    """Each is by pipeline, and NaN where unknown."""

    mean: Floats
    se: Floats  # from the number of replicates alone
    low: Floats  # the 95% interval
    high: Floats


def best_first(means: Floats, metric: str) -> Indices:
    """Order the last dimension from best to worst. Ties go to the lowest index, NaN goes last."""
    return np.argsort(metric_of(metric).sign * means, kind="stable")


def differences_from(
    results: JobResults, metric: str, scenarios: Indices, leader: int
) -> Differences:
    """Each pipeline minus the leader, in one scenario or averaged over several."""
    values = results.values(metric)[:, scenarios]
    values -= values[..., [leader]]
    mean, se = averaged(values, np.arange(len(scenarios)))
    each = joined([moments(values[:, block]) for block in scenario_blocks(values)])
    unseen = _unseen_sd([results.study.scenarios[place] for place in scenarios], metric, each)
    # Scenarios share their dataset, so averaging them removes none of that.
    unseen = ratio(np.nansum(unseen, axis=0), (each.size > 0).sum(axis=0))
    fewest = each.size.min(axis=0, where=each.size > 0, initial=len(values))
    margin = _margin(np.hypot(se, unseen), fewest, int((~np.isnan(mean)).sum()))
    margin[leader] *= 0
    return Differences(mean, se, *_ends(mean, margin, metric, results.study.classes))


def difference_table(results: JobResults) -> pd.DataFrame:
    metrics = results.study.metrics
    by_metric = [_columns(results, metric) for metric in metrics]
    columns = {name: np.stack([each[name] for each in by_metric], -1) for name in by_metric[0]}
    columns = {"metric": np.array(metrics, dtype=object), **columns}
    return table_of_cells(results.study, columns["replicates"] > 0, columns)


def _columns(results: JobResults, metric: str) -> dict[str, Array]:
    values = results.values(metric)
    best = best_first(summarise(results, metric).mean, metric)[:, :1]
    leader = np.take_along_axis(values, best[None], -1)
    each = joined(
        [moments(values[:, block] - leader[:, block]) for block in scenario_blocks(values)]
    )
    sd = np.hypot(each.se, _unseen_sd(results.study.scenarios, metric, each))
    margin = _margin(sd, each.size, (each.size > 0).sum(axis=1, keepdims=True))
    margin *= np.arange(values.shape[-1]) != best
    low, high = _ends(each.mean, margin, metric, results.study.classes)
    return {
        "best_pipeline": best,
        "difference": each.mean,
        "se": each.se,
        "replicates": each.size,
        "low": low,
        "high": high,
    }


def _unseen_sd(scenarios: list[Scenario], metric: str, each: Moments) -> Floats:
    """Scenario × pipeline: the uncertainty of mean differences that their `se` does not show."""
    # Few replicates of a coarse metric can agree by luck, so one more test sample may disagree.
    tested = np.array([[min(scenario.shape.test)] for scenario in scenarios]) * each.size
    variances = 1 / np.maximum(tested, 1.0) ** 2 * (each.size > 0)
    for place, scenario in enumerate(scenarios):
        if "dataset" in scenario.settings:
            model, spread = model_of(scenario), each.sd[place] ** 2
            lasting = model.lasting_variance(spread, metric, scenario.shape) if model else np.nan
            variances[place] = np.maximum(variances[place], lasting)
    return np.sqrt(variances)


def _margin(sd: Floats, replicates: Array, pipelines: Array | int) -> Floats:
    """Student's t, at the level that allows for having picked the best of k pipelines.

    That picks k - 1 of the k (k - 1) / 2 pairs, so each interval may miss 2 / k as often as the
    5% that is promised (Benjamini and Yekutieli 2005).
    """
    return sd * stdtrit(replicates - 1, 1 - _MISSES / np.maximum(pipelines, 2))


def _ends(mean: Floats, margin: Floats, metric: str, classes: int) -> Floats:
    least, most = metric_of(metric, classes).bounds
    return np.clip([mean - margin, mean + margin], least - most, most - least)
