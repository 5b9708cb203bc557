"""How many of the true markers a selection finds."""

import numpy as np
import pandas as pd

from seqplan_service.results.memory import remembered
from seqplan_service.results.rows import table_of_records
from seqplan_service.results.source import JobResults
from seqplan_workers.arrays import Array


@remembered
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


def recovery_table(results: JobResults) -> pd.DataFrame:
    records: list[tuple] = []
    for cell, tally in recovery_tallies(results).items():
        shares = tally / tally.sum()
        errors = np.sqrt(shares * (1 - shares) / tally.sum())
        records += [(*cell, *row) for row in zip(range(len(tally)), shares, errors, strict=True)]
    return table_of_records(results.study, records, ["recovered", "probability", "se"])
