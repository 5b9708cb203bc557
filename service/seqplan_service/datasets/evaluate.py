"""The study that `evaluate` runs on a dataset."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from seqplan_service.datasets.labels import comparison_name
from seqplan_service.datasets.spec_fields import cohort_fields
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.errors import SpecError
from seqplan_workers.models.default_pipelines import within
from seqplan_workers.models.resample.cohort import Cohort, cohort_of
from seqplan_workers.models.resample.covariates import covariates_of
from seqplan_workers.models.resample.model import HOLDOUT, Resample
from seqplan_workers.models.resample.splits import Split, matched_split, stratified_split
from seqplan_workers.numerics.keys import generator
from seqplan_workers.quantities import format_reads

_SIZE_SHARES = (1 / 8, 1 / 4, 1 / 2, 3 / 4)  # of the dataset
_DEPTH_SHARES = (1 / 100, 1 / 30, 1 / 10, 1 / 3)  # of the median library
_FEWEST_SAMPLES = 4  # for each class
_FEWEST_READS = 100
_MANY_SAMPLES, _MANY_COUNTS = 150, 1_000_000


def evaluate_spec(
    dataset_id: str,
    facts: DatasetFacts,
    group: str | None = None,
    batch: str | None = None,
    min_reads: float | str | None = None,
    covariates: Sequence[str] = (),
) -> dict[str, Any]:
    """Return the whole dataset first, then both curves, and then the controls."""
    cohort = cohort_of(facts, group, batch, min_reads)
    whole = {"model": Resample.name} | cohort_fields(dataset_id, facts, group, batch, min_reads)
    if covariates:
        whole["covariates"] = [each.name for each in covariates_of(facts, covariates, cohort.rows)]
    variations = {
        "samples": _smaller_sizes(cohort),
        "reads": _lower_depths(cohort),
        "labels": "shuffled",
        "matching": "batch" if batch and _trained_on(matched_split, cohort) else None,
        "predictors": covariates and ["covariates", "both"],
    }
    return {
        "name": comparison_name(facts.classes)[:200],
        "seed": 1,
        **({"supporting_share": 0.5} if _is_large(cohort, facts.genes) else {}),
        "data": [whole, *(whole | {name: value} for name, value in variations.items() if value)],
        "analysis": [within(block, facts.genes) for block in Resample.defaults["analysis"]],
    }


def fit_spec(*choices: Any) -> dict[str, Any]:
    """Take the same arguments, and keep only the scenarios that choose and check a pipeline."""
    spec = evaluate_spec(*choices)
    whole, *others = spec["data"]
    return spec | {"data": [whole, *(block for block in others if "matching" in block)]}


def _is_large(cohort: Cohort, genes: int) -> bool:
    """Its splits take long, and each tests so many samples that the curves need fewer of them."""
    return len(cohort.rows) >= _MANY_SAMPLES and len(cohort.rows) * genes >= _MANY_COUNTS


def _smaller_sizes(cohort: Cohort) -> list[int]:
    """Only those that train on different numbers of samples, as few in each class may not."""
    classes = cohort.classes
    sizes = {classes * round(share * len(cohort.rows) / classes) for share in _SIZE_SHARES}
    by_training = {
        _trained_on(stratified_split, cohort, size): size
        for size in sorted(sizes)
        if size >= _FEWEST_SAMPLES * classes
    }
    whole = _trained_on(stratified_split, cohort)
    return [size for training, size in by_training.items() if 0 < training < whole]


def _lower_depths(cohort: Cohort) -> list[str]:
    median = float(np.median(cohort.library_sizes))
    depths = [float(f"{share * median:.1g}") for share in _DEPTH_SHARES]
    return [format_reads(depth) for depth in depths if depth >= _FEWEST_READS]


def _trained_on(split: Callable[..., Split], cohort: Cohort, samples: int | None = None) -> int:
    """0 if the cohort cannot be split so."""
    try:
        return len(split(cohort, HOLDOUT, generator(0), samples)[0])
    except SpecError:
        return 0
