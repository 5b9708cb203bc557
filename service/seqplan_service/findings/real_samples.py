"""Whether a dataset's result can be believed: chance, batches, donors and confounders."""

from typing import Any

from seqplan_service.cautions import Caution
from seqplan_service.datasets import confounding
from seqplan_service.datasets.donors import donor_column
from seqplan_service.findings.grid import request_of
from seqplan_service.findings.leaderboard import Leaderboard
from seqplan_service.findings.types import Batches, SamplesUsed, Signal
from seqplan_service.tables.parts import model_of
from seqplan_service.tables.source import JobResults
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.models.base import Prepared
from seqplan_workers.models.chance import SIGNAL_LEVEL
from seqplan_workers.models.resample.cohort import cohort_of
from seqplan_workers.study import Scenario

_BORDERLINE_P = 0.01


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
    cautions = _confounders(results, dataset, scenario)
    if cohort.dropped:
        values = {"min_reads": min_reads, "left_out": samples.left_out, "classes": samples.classes}
        cautions.insert(0, Caution(code="samples_left_out", values=values))
    batch = scenario.settings.get("batch")
    return {
        "samples": samples,
        "signal": _signal(fit_of(results, scenario)),
        "batches": _batches(dataset, batch, min_reads) if batch else None,
        "cautions": cautions,
    }


def dataset_of(results: JobResults, scenario: Scenario) -> DatasetFacts | None:
    return results.study.datasets.get(scenario.settings.get("dataset", ""))


def fit_of(results: JobResults, scenario: Scenario) -> Prepared | None:
    """What the scenario's model prepared from its dataset, once that has run."""
    name = (model := model_of(scenario)) and model.preparation()
    return results.prepared(name) if name else None


def _signal(fit: Prepared | None) -> Signal | None:
    if not fit or "signal_p" not in fit:
        return None
    p = float(fit["signal_p"])
    return Signal(
        p=p,
        least_p=float(fit["least_p"]),
        found=p <= SIGNAL_LEVEL,
        is_borderline=_BORDERLINE_P < p <= SIGNAL_LEVEL,
    )


def _batches(dataset: DatasetFacts, column: str, min_reads: float | None) -> Batches:
    check = confounding.batch_check(dataset, column, min_reads)
    is_harmless = check.separable and not confounding.matters(
        check.balanced_error, len(dataset.classes)
    )
    return Batches(check=check, is_harmless=is_harmless, matched=None)


def declared_columns(results: JobResults, scenario: Scenario) -> set[str]:
    """The sheet's columns that the spec names, without their letter case."""
    request = request_of(results)
    names = [scenario.settings.get(field) for field in ("group", "batch")]
    names += scenario.settings.get("covariates") or []
    return {
        name.strip().casefold() for name in (*names, *(request.biology if request else ())) if name
    }


def _confounders(results: JobResults, dataset: DatasetFacts, scenario: Scenario) -> list[Caution]:
    """Name what else predicts the label. What the spec declares is dealt with already."""
    declared = declared_columns(results, scenario)
    cautions = [
        confounding.confounder_caution(flag)
        for flag in confounding.confounders(dataset, scenario.settings.get("min_reads"))
        if (flag.column or "").casefold() not in declared
    ]
    if not scenario.settings.get("group") and (
        column := donor_column(dataset.columns, dataset.labels)
    ):
        values = {"column": column}
        cautions.append(Caution(code="donors_split", values=values, option="group", value=column))
    return cautions
