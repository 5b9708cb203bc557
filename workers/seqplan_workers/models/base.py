"""What a data model is."""

from abc import abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import BaseModel

from seqplan_workers.arrays import FLOAT_BYTES, Array, Floats, Indices
from seqplan_workers.dataset import Dataset, DatasetFacts
from seqplan_workers.evaluation import ClassSizes, Evaluation
from seqplan_workers.numerics.keys import derive_key, even_quantiles
from seqplan_workers.samples import Samples
from seqplan_workers.settings import Part

Prepared = Mapping[str, Array]
_TRIAL_SAMPLES = 120
# A simulation studies methods, an evaluation real samples, and a forecast a study yet to be run.
Kind = Literal["simulation", "evaluation", "forecast"]
# Labels shuffled, classes matched within batches, or covariates in the genes' place or beside them.
Control = Literal["shuffled", "matched", "covariates", "both"]
DESIGN_AXES = ("samples", "reads")  # what a lab chooses; other fields describe the world


class Shape(BaseModel, frozen=True):
    """What is known of a scenario's data before any is drawn."""

    genes: int
    training: ClassSizes
    test: ClassSizes
    counts: bool = True  # False for latent expression
    markers: int | None = None  # the most true markers that a replicate has; None if unknown
    reads: float | None = None  # mean reads per sample, as achieved; None if it has no meaning
    donors: int | None = None  # in the training samples, where samples come in groups
    class_donors: ClassSizes | None = None  # of each class, in the real samples on both sides
    tests_real_samples: bool = False  # under their own labels, so that their predictions are kept
    model_error: float = 0.0  # of a forecast: see `metrics.sampling_noise.possible_values`
    evenly_spread: bool = False  # its truths are in order, and `Replicate.quantile` picks one

    @property
    def classes(self) -> int:
        return len(self.training)


class Replicate(NamedTuple):
    """All of one replicate's randomness, the same in every scenario."""

    key: int
    quantile: float  # uniform from 0 to 1, but any run of replicates covers that range evenly

    @classmethod
    def of(cls, seed: int, number: int) -> Self:
        quantile = cls.quantiles(seed, np.array([number])).item()
        return cls(derive_key(seed, "replicate", int(number)), quantile)

    @staticmethod
    def quantiles(seed: int, numbers: Indices) -> Floats:
        return even_quantiles(derive_key(seed, "quantile"), numbers)


@dataclass(frozen=True)
class Inputs:
    """What a bundle needs besides its settings."""

    datasets: Mapping[str, Dataset] = field(default_factory=dict)  # by id
    prepared: Mapping[str, Prepared] = field(default_factory=dict)  # by `preparation()`


@dataclass(frozen=True)
class DrawnCovariates:
    """Samples × predictors on each side, with NaN for a blank."""

    training: Floats
    test: Floats
    beside_genes: bool  # or else in their place


@dataclass(frozen=True)
class Draw:
    """One replicate of one scenario."""

    training: Samples
    test: Samples
    markers: Indices | None = None  # the true markers: `selection: markers` and recovery use them
    notes: Mapping[str, str] = field(default_factory=dict)  # tallied over replicates, by text
    gene_ids: Indices | None = None  # the dataset's index of each gene, if some were left out
    sample_names: tuple[Sequence[str], Sequence[str]] | None = None  # training, test; if real
    test_rows: Indices | None = None  # in the dataset, if `Shape.tests_real_samples`
    covariates: DrawnCovariates | None = None


class DataModel(Part):
    """One scenario's settings, and the way to draw its data.

    A validator that weighs several fields raises `SpecError(Problem("data.<field>", ...))`.
    A model that reads a dataset has a field `dataset`, holding its id.
    """

    # What a spec gets for `replicates`, `analysis`, `evaluation` and `metrics` if it is silent.
    defaults: ClassVar[Mapping[str, Any]]
    # Whether gene abundances are real enough for advice on depth.
    realistic_depth: ClassVar[bool] = False
    has_two_classes: ClassVar[bool] = False  # it is defined for no more
    kind: ClassVar[Kind] = "simulation"
    # The field and value that make a scenario a control, which never passes for the answer.
    controls: ClassVar[Mapping[Control, tuple[str, str]]] = {}
    # A field that lists guesses, with the one that advice leads with. It hedges over other fields.
    leading_case: ClassVar[tuple[str, str] | None] = None
    # For the report: words that its first page explains, and where the results stop holding.
    terms: ClassVar[Mapping[str, str]] = {}
    back_test: ClassVar[str] = ""  # how accurate a forecast has proved, for the methods
    limits: ClassVar[Sequence[str]] = (
        "The data are simulated. The results hold for real samples only as far as the model and "
        "its settings resemble them; batch effects and wrong labels would make them worse.",
    )

    @property
    def dataset_id(self) -> str | None:
        return getattr(self, "dataset", None)

    def without_effect(self) -> frozenset[str]:
        """Name the fields that change nothing here, so that scenarios that mean the same merge."""
        return frozenset()

    @abstractmethod
    def shape(self, evaluation: Evaluation, facts: DatasetFacts | None) -> Shape:
        """Describe the data, or raise SpecError if the dataset or evaluation cannot serve."""

    def sample_step(self, facts: DatasetFacts | None) -> int:
        """Sizes that are multiples of this have whole donors in each class."""
        return 2

    @classmethod
    def drawn_bytes(cls, shape: Shape, dataset_cells: int) -> int:
        """The most memory that drawing takes: by default, two copies of the training samples."""
        return 2 * FLOAT_BYTES * sum(shape.training) * shape.genes

    @classmethod
    def preparing_bytes(cls, shape: Shape, dataset_cells: int) -> int:
        """The most memory that `prepare` takes: six copies of the dataset and of a trial study."""
        cells = dataset_cells + _TRIAL_SAMPLES * shape.genes
        return 0 if cls.prepare is DataModel.prepare else 6 * FLOAT_BYTES * cells

    def main_scenario(self) -> Self | None:
        """The scenario that gives the answer, if this one only sets it in context."""
        return None

    def family(self) -> Hashable:
        """Scenarios of one family are drawn together, sharing work and inputs."""
        return self

    @classmethod
    @abstractmethod
    def draw(
        cls, family: Sequence[Self], evaluation: Evaluation, replicate: Replicate, inputs: Inputs
    ) -> Iterator[tuple[int, Draw]]:
        """Yield each scenario's position in `family` with its draw, in whatever order is fastest.

        A draw depends on the replicate and on its own scenario's settings, never on which others
        come with it.
        """

    def preparation(self) -> str | None:
        """Name the one-off fit that this scenario needs, if any; equal names share one fit."""
        return None

    def prepare(self, dataset: Dataset, seed: int) -> Prepared:
        """Make that fit. It runs once, on a worker, and is stored with the job."""
        return {}

    def uncertainty(self, values: Floats, metric: str, shape: Shape) -> tuple[float, float] | None:
        """Return `low` and `high`, the dataset's own uncertainty, from the replicates' values."""
        return None

    def lasting_variance(self, variances: Floats, metric: str, shape: Shape) -> Floats:
        """Return the variance of mean differences that no number of replicates would remove.

        `variances` are those between replicates, of paired differences between pipelines.
        """
        return np.zeros_like(variances)

    def assumed(self) -> str:
        """Name in a phrase the guesses that a forecast without real samples rests on."""
        return "the settings of a model"

    @abstractmethod
    def describe(self) -> str:
        """Say in a few citable sentences how the data are made, leaving out the values of axes."""
