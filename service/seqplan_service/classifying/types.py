"""What is asked of a model, and what is found with one."""

from pathlib import Path
from typing import Literal, NamedTuple

from seqplan_service.cautions import Caution
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.findings.types import Answer
from seqplan_service.views import View
from seqplan_workers.trained.model_file import ModelFacts, Range
from seqplan_workers.trained.request import ModelRequest

Flag = Literal["shallow", "unlike"]


class ModelSummary(View):
    """A model, without its numbers for each gene."""

    model: ModelFacts
    genes: int
    leading_genes: list[str]
    """The most influential."""
    has_weights: bool
    """If not, it predicts from its job."""
    passed_over: str | None
    """The job's leader, if the model is of another pipeline."""
    was_asked_for: bool
    """If not, a leader is passed over only when it has no weights and is not clearly better."""
    cautions: list[Caution]
    answer: Answer | None = None
    """Rendered from the rest."""


class PredictionOrder(NamedTuple):
    """A file is the name that its user knows it by, and where it is."""

    model: Path | tuple[str, ModelRequest]  # a file, or a job's id
    counts: list[tuple[str, Path]]
    sheet: tuple[str, Path] | None
    options: ReadOptions


class PredictedSample(View):
    sample: str
    called: str
    """The class that it was given."""
    probabilities: list[float]
    """In the order of the model's classes."""
    flags: list[Flag]
    """It has far fewer reads than the training samples, or is unlike them in expression."""
    reads: float
    """In the genes that the model knows."""
    distance: float
    """From the nearest class, where a usual training sample has 1."""
    label: str | None
    """What the sheet says, in a validation."""


class ValidationResult(View):
    """How the model did on samples of known class, with 95% intervals."""

    label: str
    """The column that holds the classes."""
    classes: dict[str, int]
    left_out: int
    """Samples with no label, or one that the model does not know."""
    confusion: list[list[int]]
    """A row for each true class, and a column for each class that was called."""
    metrics: dict[str, Range]
    by_class: dict[str, dict[str, Range]]
    """With more than two classes, each against the rest."""


class PredictionFindings(View):
    """What a model made of new samples."""

    model: ModelFacts
    genes: int
    """That the model uses."""
    called: dict[str, int]
    """How many samples each class was given."""
    samples: list[PredictedSample]
    shift: float | None
    """How far the samples lie from the training ones together; null for fewer than five."""
    validation: ValidationResult | None
    notes: list[str]
    """Each decision taken while reading the files."""
    cautions: list[Caution]
    answer: Answer | None = None
    """Rendered from the rest."""


class PredictionResults(PredictionFindings):
    """The findings with their files, so that the samples need be sent only once."""

    csv: str
    """The text of `predictions.csv`."""
    report: str | None
    """Of a validation: the PDF, in base 64."""
