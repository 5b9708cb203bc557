"""Whether a dataset's result can be believed: chance, batches, donors and confounders."""

from typing import Any

from seqplan_service.cautions import Caution
from seqplan_service.datasets import confounding
from seqplan_service.datasets.donors import donor_column, possible_donor_column
from seqplan_service.findings.asked import request_of
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.findings.types import Batches, SamplesUsed
from seqplan_service.tables.chance import chance_test
from seqplan_service.tables.parts import model_of
from seqplan_service.tables.source import JobResults
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.models.base import Prepared
from seqplan_workers.models.resample.cohort import cohort_of
from seqplan_workers.study import Scenario


def facts(results: JobResults, board: Leaderboard | None) -> dict[str, Any]:
    scenario = results.study.scenarios[board.grid.focus if board else 0]
    if (dataset := dataset_of(results, scenario)) is None:
        return {}
    min_reads = scenario.settings.get("min_reads")
    cohort = cohort_of(dataset, min_reads=min_reads)
    samples = SamplesUsed(
        classes=dict(zip(dataset.classes, cohort.sizes, strict=True)),
        left_out=len(cohort.dropped),
        genes=dataset.genes,
        mean_reads=cohort.library_sizes.mean(),
    )
    flags, declared = confounding.confounders(dataset, min_reads), _declared(results, scenario)
    named = [flag for flag in flags if (flag.column or "").casefold() in declared]
    cautions = [confounding.confounder_caution(flag) for flag in flags if flag not in named]
    cautions += [] if scenario.settings.get("group") else _donors_apart(dataset)
    if cohort.dropped:
        values = {"min_reads": min_reads, "left_out": samples.left_out, "classes": samples.classes}
        cautions.insert(0, Caution(code="samples_left_out", values=values))
    batch = scenario.settings.get("batch")
    return {
        "samples": samples,
        "signal": chance_test(fit_of(results, scenario)),
        "batches": _batches(dataset, batch, min_reads) if batch else None,
        "declared_confounders": [flag.column for flag in named],
        "cautions": cautions,
    }


def dataset_of(results: JobResults, scenario: Scenario) -> DatasetFacts | None:
    return results.study.datasets.get(scenario.settings.get("dataset", ""))


def fit_of(results: JobResults, scenario: Scenario) -> Prepared | None:
    """What the scenario's model prepared from its dataset, once that has run."""
    name = (model := model_of(scenario)) and model.preparation()
    return results.prepared(name) if name else None


def _batches(dataset: DatasetFacts, column: str, min_reads: float | None) -> Batches:
    check = confounding.batch_check(dataset, column, min_reads)
    is_harmless = check.separable and not confounding.matters(
        check.balanced_error, len(dataset.classes)
    )
    return Batches(check=check, is_harmless=is_harmless, matched=None)


def data_columns(scenario: Scenario) -> set[str]:
    """The sheet's columns that the spec's `data` names, without their letter case."""
    names = [scenario.settings.get(field) for field in ("group", "batch")]
    names += scenario.settings.get("covariates") or []
    return {name.strip().casefold() for name in names if name}


def _declared(results: JobResults, scenario: Scenario) -> set[str]:
    """The columns that the lab has accounted for, so that they need no caution."""
    biology = request.biology if (request := request_of(results)) else ()
    return data_columns(scenario) | {name.strip().casefold() for name in biology if name}


def _donors_apart(dataset: DatasetFacts) -> list[Caution]:
    for code, find in [("donors_split", donor_column), ("possible_donors", possible_donor_column)]:
        if column := find(dataset.columns, dataset.labels):
            return [Caution(code=code, values={"column": column}, option="group", value=column)]
    return []
