"""How many of the true markers a selection finds."""

import numpy as np
import pandas as pd

from seqplan_service.tables.memoize import memoized
from seqplan_service.tables.rows import table
from seqplan_service.tables.source import JobResults
from seqplan_workers.arrays import Array


@memoized
def recovery_tallies(results: JobResults) -> dict[tuple[int, int], Array]:
    """By scenario and pipeline, the replicates that found 0, 1, … up to all that they could."""
    study, recovered, tallies = results.study, results.recovered(), {}
    for scenario, pipeline in np.argwhere(recovered.max(axis=0, initial=-1) >= 0).tolist():
        markers = study.scenarios[scenario].shape.markers or 0
        features = study.pipelines[pipeline].settings.get("features") or 0
        found = recovered[:, scenario, pipeline]
        tallies[scenario, pipeline] = np.bincount(
            found[found >= 0], minlength=min(markers, features) + 1
        )
    return tallies


def mean_recovered(results: JobResults, scenario: int, pipeline: int) -> float:
    """NaN where nothing has been tallied."""
    tally = recovery_tallies(results).get((scenario, pipeline))
    return np.nan if tally is None else float(np.average(np.arange(len(tally)), weights=tally))


def recovery_table(results: JobResults) -> pd.DataFrame:
    tallies = recovery_tallies(results)
    lengths = np.array([len(tally) for tally in tallies.values()], dtype=int)
    scenarios, pipelines = np.array(list(tallies), dtype=int).reshape(-1, 2).repeat(lengths, 0).T
    replicates = np.repeat([tally.sum() for tally in tallies.values()], lengths)
    shares = np.concatenate([[], *tallies.values()]) / replicates
    columns = {
        "recovered": np.arange(len(shares)) - (np.cumsum(lengths) - lengths).repeat(lengths),
        "probability": shares,
        "se": np.sqrt(shares * (1 - shares) / replicates),
    }
    return table(results.study, scenarios, pipelines, columns)
