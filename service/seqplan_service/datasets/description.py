"""What was understood of an upload."""

from typing import Any

from pydantic import BaseModel, model_validator

from seqplan_service.cautions import Caution


class Confounder(BaseModel, frozen=True):
    """Something other than expression that predicts the label."""

    column: str | None  # None is library size
    balanced_error: float  # cross-validated, from this alone
    p_value: float
    message: str


class BatchCheck(BaseModel, frozen=True):
    """How class and batch are related."""

    column: str
    table: dict[str, dict[str, int]]  # batch to class to samples
    balanced_error: float  # cross-validated, from batch alone
    separable: bool  # whether class and batch can be told apart
    message: str


class SheetColumn(BaseModel, frozen=True):
    """One column of the sample sheet."""

    name: str
    distinct: int
    values: dict[str, int]  # value to samples; empty where there are too many values to list
    by_class: dict[str, dict[str, int]]  # value to class to samples; empty likewise, or unlabelled


class LibrarySizes(BaseModel, frozen=True):
    """Reads per sample."""

    smallest: float
    median: float
    largest: float


class Description(BaseModel, frozen=True):
    """Once a label is chosen, every figure is of the samples in the chosen classes."""

    format: str  # such as "featureCounts" or "table with samples in rows"
    genes: int
    samples: int
    total: int | float
    zero_genes: int
    fractional: bool
    library_sizes: LibrarySizes
    sample_names: list[str]
    label: str | None
    classes: dict[str, int]  # name to size, class 0 first; empty until a label is chosen
    class_of: dict[str, str]  # sample to class; empty likewise
    positive: str | None  # only where there are two classes
    columns: list[SheetColumn]
    notes: list[str]  # each decision taken while reading, as a sentence
    cautions: list[Caution]  # what may make results misleading, the confounders included
    warnings: list[str]  # the cautions' messages
    confounders: list[Confounder]
    group: str | None  # the column of donors, whose samples are kept together by default
    suggested_group: str | None  # the same

    @model_validator(mode="before")
    @classmethod
    def _from_first_release(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """It stored warnings as sentences alone, and no class for each sample."""
        if "cautions" in stored:
            return stored
        cautions = [Caution(code="warning", message=warning) for warning in stored["warnings"]]
        return stored | {"cautions": cautions, "class_of": {}, "group": stored["suggested_group"]}
