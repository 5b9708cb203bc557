"""The samples that a study of a dataset uses, once shallow libraries are left out."""

from collections.abc import Mapping

import numpy as np
from pydantic import BaseModel

from seqplan_service.datasets.description import LibrarySizes
from seqplan_service.datasets.labels import positive_of
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.models.resample.cohort import cohort_of
from seqplan_workers.study import Study

_CHOICES = ("dataset", "group", "batch", "min_reads")


class LeftOut(BaseModel, frozen=True):
    sample: str
    label: str
    reads: float


class KeptSamples(BaseModel, frozen=True):
    """What these choices leave of a dataset."""

    dataset: str
    group: str | None
    batch: str | None
    samples: int
    classes: dict[str, int]  # name to size, class 0 first
    positive: str | None  # of two classes
    donors: int | None  # where there is a column of donors
    library_sizes: LibrarySizes
    left_out: list[LeftOut]  # by `min_reads`


def kept_samples(
    facts: DatasetFacts,
    dataset: str,
    group: str | None,
    batch: str | None,
    min_reads: float | str | None,
) -> KeptSamples:
    """Raise SpecError if what is left cannot be validated."""
    cohort = cohort_of(facts, group, batch, min_reads)
    sizes = cohort.library_sizes
    return KeptSamples(
        dataset=dataset,
        group=group,
        batch=batch,
        samples=len(sizes),
        classes=dict(zip(facts.classes, cohort.sizes, strict=True)),
        positive=positive_of(facts.classes),
        donors=len(cohort.donor_classes) if group else None,
        library_sizes=LibrarySizes(
            smallest=sizes.min(), median=np.median(sizes), largest=sizes.max()
        ),
        left_out=[
            LeftOut(
                sample=facts.samples[row],
                label=facts.classes[facts.labels[row]],
                reads=facts.library_sizes[row],
            )
            for row in np.setdiff1d(np.arange(len(facts.samples)), cohort.rows)
        ],
    )


def kept_in(study: Study) -> list[KeptSamples]:
    """One for each different choice of samples among a study's scenarios."""
    settings: list[Mapping] = [scenario.settings for scenario in study.scenarios]
    choices = dict.fromkeys(tuple(map(each.get, _CHOICES)) for each in settings)
    return [kept_samples(study.datasets[name], name, *rest) for name, *rest in choices if name]
