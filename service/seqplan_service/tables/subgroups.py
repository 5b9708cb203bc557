"""The held-out error within each subgroup of a covariate, such as each sex."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from seqplan_service.tables.parts import model_of
from seqplan_service.tables.predictions import HeldOut, held_out
from seqplan_service.tables.rows import table_of_records
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.statistics import ratio
from seqplan_workers.arrays import Floats, Indices, Mask
from seqplan_workers.models.resample.cohort import CohortModel
from seqplan_workers.models.resample.covariates import Covariate, covariates_of
from seqplan_workers.models.resample.uncertainty import wilson_interval

COLUMNS = ["covariate", "subgroup", "samples_tested", "error", "balanced_error", "low", "high"]
_FEWEST_FOR_THIRDS = 60


def subgroup_table(results: JobResults) -> pd.DataFrame:
    scenarios = range(len(results.study.scenarios))
    records = [(each, *row) for each in scenarios for row in subgroup_errors(results, each)]
    return table_of_records(results.study, records, COLUMNS)


def subgroup_errors(results: JobResults, scenario: int) -> Iterator[tuple]:
    """Yield the pipeline and `COLUMNS`. There are none for a reader who may not see samples."""
    place = results.study.scenarios[scenario]
    model, settings = model_of(place), place.settings
    if not (isinstance(model, CohortModel) and settings.get("covariates")):
        return
    if (held := held_out(results, scenario)) is None:
        return
    cohort = model.cohort(held.facts)
    shares_wrong = ratio(held.times_wrong, held.times_tested)[:, cohort.rows]
    for covariate in covariates_of(held.facts, settings["covariates"], cohort.rows):
        for name, members in _subgroups(covariate):
            for pipeline, shares in enumerate(shares_wrong):
                if (tested := members & ~np.isnan(shares)).any():
                    rows, donors = cohort.rows[tested], cohort.donors[tested]
                    errors = _errors(held, shares[tested], rows, donors)
                    yield pipeline, covariate.name, name, len(rows), *errors


def _subgroups(covariate: Covariate) -> Iterator[tuple[str, Mask]]:
    """Categories as they are; numbers in halves, or with enough samples in thirds."""
    values, blank = covariate.values, np.isnan(covariate.values)
    for place, category in enumerate(covariate.categories):
        yield category, values == place
    if not covariate.categories:
        distinct, parts = np.unique(values[~blank]), 2 + (np.sum(~blank) >= _FEWEST_FOR_THIRDS)
        cuts = np.quantile(values[~blank], np.arange(1, parts) / parts, method="lower")
        bands = np.searchsorted(distinct if len(distinct) <= parts else cuts, values)
        for band in np.unique(bands[~blank]):
            members = (bands == band) & ~blank
            least, most = values[members].min(), values[members].max()
            yield f"{least:g}" if least == most else f"{least:g} to {most:g}", members
    yield "not recorded", blank


def _errors(held: HeldOut, shares: Floats, rows: Indices, donors: Indices) -> tuple[float, ...]:
    """The error, and the balanced error with its 95% interval if every class is there."""
    by_class = [held.labels[rows] == each for each in range(len(held.facts.classes))]
    if not all(members.any() for members in by_class):
        return shares.mean(), np.nan, np.nan, np.nan
    balanced = float(np.mean([shares[members].mean() for members in by_class]))
    independent = len(by_class) ** 2 / sum(1 / len(set(donors[members])) for members in by_class)
    return shares.mean(), balanced, *wilson_interval(balanced, min(independent, len(set(donors))))
