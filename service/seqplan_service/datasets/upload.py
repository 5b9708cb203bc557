"""Counts with their sample sheet, before or after a label is chosen."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from seqplan_service.cautions import Caution
from seqplan_service.datasets.confounding import confounder_caution, confounders, sheet_columns
from seqplan_service.datasets.description import Description, LibrarySizes
from seqplan_service.datasets.donors import (
    donor_caution,
    donor_column,
    possible_donor_caution,
    possible_donor_column,
)
from seqplan_service.datasets.labels import Labelling, choose_labels, positive_of
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.refusal import listed, refusal, sole
from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.dataset import Dataset, DatasetFacts

_SHALLOW_SHARE = 0.05  # of the median library


@dataclass(frozen=True, eq=False)
class Upload:
    """Everything that was read, whichever classes are chosen."""

    format: str
    counts: Array  # samples × genes; int32, int64 or, for estimated counts, float64
    gene_names: list[str]
    sample_names: list[str]
    sheet: dict[str, list[str]]  # column to its text for each sample
    notes: list[str]
    labelling: Labelling | None = None

    def relabel(self, options: ReadOptions) -> Self:
        """Apply `label`, `classes` and `positive`, or raise SpecError. The counts are shared."""
        label = options.label or (self.labelling.column if self.labelling else None)
        upload = replace(
            self, labelling=choose_labels(self.sheet, self.sample_names, label, options)
        )
        sizes = upload._library_sizes
        if empty := [upload.sample_names[row] for row in upload._rows[sizes == 0]]:
            message = f"empty library (no reads at all): {listed(empty)}. Leave it out."
            raise refusal("counts", message, "ignore", sole(empty))
        return upload

    @cached_property
    def facts(self) -> DatasetFacts:
        """All but the counts, or SpecError if no label is chosen."""
        if self.labelling is None:
            raise unlabelled(list(self.sheet))
        return DatasetFacts(
            genes=len(self.gene_names),
            samples=self._names,
            labels=self.labelling.labels,
            classes=self.labelling.classes,
            library_sizes=self._library_sizes.tolist(),
            columns={
                name: values
                for name, values in self._columns.items()
                if name != self.labelling.column
            },
        )

    def dataset(self) -> Dataset:
        return Dataset(self.facts, self.gene_names, self._counts)

    @cached_property
    def description(self) -> Description:
        labelling, sizes = self.labelling, self._library_sizes
        facts = self.facts if labelling else None
        fractional = self.counts.dtype.kind == "f"
        flagged = confounders(facts) if facts else []
        group = donor_column(facts.columns, facts.labels) if facts else donor_column(self._columns)
        cautions = list(map(confounder_caution, flagged))
        if group:
            cautions.append(donor_caution(group))
        elif facts and (possible := possible_donor_column(facts.columns, facts.labels)):
            cautions.append(possible_donor_caution(possible))
        cautions += self._shallow_libraries()
        classes = self._columns[labelling.column] if labelling else []
        return Description(
            format=self.format,
            genes=len(self.gene_names),
            samples=len(sizes),
            total=round(float(sizes.sum()), 6) if fractional else int(sizes.sum()),
            zero_genes=int(np.count_nonzero(~self._counts.any(axis=0))),
            fractional=fractional,
            library_sizes=LibrarySizes(
                smallest=sizes.min(), median=np.median(sizes), largest=sizes.max()
            ),
            sample_names=self._names,
            label=labelling.column if labelling else None,
            classes=labelling.sizes if labelling else {},
            class_of=dict(zip(self._names, classes, strict=False)),
            positive=positive_of(labelling.classes) if labelling else None,
            columns=sheet_columns(self._columns, facts),
            notes=self.notes + (labelling.notes if labelling else []),
            cautions=cautions,
            warnings=[caution.message for caution in cautions],
            confounders=flagged,
            group=group,
            suggested_group=group,
        )

    def _shallow_libraries(self) -> list[Caution]:
        least = _SHALLOW_SHARE * float(np.median(self._library_sizes))
        sizes = zip(self._names, self._library_sizes.tolist(), strict=True)
        if not (shallow := {name: size for name, size in sizes if size < least}):
            return []
        named = listed(f"{name} ({size:,.0f})" for name, size in shallow.items())
        message = (
            f"Libraries under {_SHALLOW_SHARE:.0%} of the median depth: {named}. "
            "To leave them out, set the fewest reads that a library needs."
        )
        values = {"reads": shallow}
        return [
            Caution(
                code="shallow_libraries",
                values=values,
                message=message,
                option="min_reads",
                value=str(math.ceil(least)),
            )
        ]

    @cached_property
    def _names(self) -> list[str]:
        return [self.sample_names[row] for row in self._rows]

    @cached_property
    def _rows(self) -> Indices:
        return np.array(self.labelling.rows if self.labelling else range(len(self.sample_names)))

    @cached_property
    def _counts(self) -> Array:
        return self.counts if len(self._rows) == len(self.counts) else self.counts[self._rows]

    @cached_property
    def _columns(self) -> dict[str, list[str]]:
        return {name: [values[row] for row in self._rows] for name, values in self.sheet.items()}

    @cached_property
    def _library_sizes(self) -> Floats:
        return self.counts.sum(axis=1, dtype=np.float64)[self._rows]


def unlabelled(columns: list[str]) -> Exception:
    fix = f"Choose one of: {listed(columns, 60)}" if columns else "Give a sample sheet as well"
    option = "label" if columns else "sheet"
    return refusal("label", f"the dataset has no label column yet. {fix}.", option)
