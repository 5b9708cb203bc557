"""The settings of the Gaussian-Poisson model."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.evaluation import ClassSizes, Evaluation
from seqplan_workers.models.base import DataModel, Draw, Inputs, Replicate, Shape
from seqplan_workers.models.class_shares import study_sizes
from seqplan_workers.models.gaussian_poisson.family import Member, draw_family
from seqplan_workers.models.gaussian_poisson.population import Condition, Population
from seqplan_workers.numerics.elementary import exps
from seqplan_workers.quantities import parse_reads

_SAGE_DEPTHS = (2.0, 3.75)
_MOST_NOISE_SD = 5.0
_MOST_SAGE_LOG = 35.0  # larger counts are no longer whole numbers in double precision


def _parse_depth(written: Any) -> Any:
    if isinstance(written, str) and (word := written.strip().lower()) in ("latent", "sage"):
        return word
    try:
        return parse_reads(written)
    except ValueError as error:
        raise ValueError(f"{error}, or else latent or sage") from None


Depth = Annotated[Literal["latent", "sage"] | tuple[float, float], BeforeValidator(_parse_depth)]


class GaussianPoisson(DataModel):
    """The published model of Ghaffari et al.: normal log expression, then Poisson sequencing.

    Its genes are all about equally abundant, so it says little about the depth a real study needs.
    """

    name = "gaussian-poisson"
    title = "Gaussian-Poisson model"
    citation = (
        "Ghaffari N, Yousefi MR, Johnson CD, Ivanov I, Dougherty ER (2013). Modeling the next "
        "generation sequencing sample processing pipeline for the purposes of classification. "
        "BMC Bioinformatics 14:307."
    )
    has_two_classes = True
    defaults: ClassVar[Mapping[str, Any]] = {
        "replicates": 1000,
        "analysis": {
            "transform": "none",
            "selection": "t-test",
            "features": 10,
            "classifier": ["lda", "knn", "svm"],
        },
        "evaluation": {"test_samples": 3000},
        "metrics": ["error"],
    }

    samples: int = Field(60, ge=2, le=10_000)
    """Samples in the study, over both classes."""
    reads: Depth = (25e6, 25e6)
    """Reads per sample, such as 25M or 250K-300K; `sage` for the paper's SAGE tags, or `latent`
    for true expression with no sequencing."""
    correlation: float = Field(0.8, ge=0, lt=1)
    """The correlation between any two markers of one block."""
    noise: float = Field(0.05, ge=0, le=5)
    """Noise from sample preparation: its SD on the log scale, as a share of the gap between
    `mean0` and `mean1`. The paper calls it COV."""
    class_share: float = Field(0.5, gt=0, lt=1)
    """The share of the samples that are in class 1."""
    genes: int = Field(20_000, ge=1, le=200_000)
    """Genes measured in each sample."""
    global_markers: int = Field(10, ge=0, le=200_000)
    """Genes that are high in all of class 1 and low in class 0. These are the true markers."""
    subclasses: int = Field(2, ge=1, le=100)
    """Subtypes of equal size within class 1."""
    subclass_markers: int = Field(50, ge=0, le=200_000)
    """For each subtype, the genes that are high in it alone."""
    high_variance_genes: int = Field(2000, ge=0, le=200_000)
    """Genes that are high in some samples and low in others, whatever the class."""
    block_size: int = Field(5, ge=1, le=200_000)
    """How many consecutive markers are correlated with each other."""
    mean0: float = Field(0.0, ge=-100, le=100)
    """The mean log expression of a gene that is low."""
    mean1: float = Field(1.0, ge=-100, le=100)
    """The mean log expression of a gene that is high."""
    sd0: float = Field(0.6, ge=0.001, le=10)
    """The SD of the log expression of a gene that is low."""
    sd1: float = Field(0.6, ge=0.001, le=10)
    """The SD of the log expression of a gene that is high."""

    @model_validator(mode="after")
    def _fields_agree(self) -> Self:
        if problems := list(self._problems()):
            raise SpecError(*problems)
        self._sizes()
        return self

    def _sizes(self) -> ClassSizes:
        return study_sizes(self.samples, 2, self.class_share, None)

    def _problems(self) -> Iterator[Problem]:
        population = _population(self)
        if population.first_plain_gene > self.genes:
            yield Problem(
                "data.genes",
                f"{self.genes:,} genes cannot hold {population.markers:,} markers "
                f"({self.global_markers:,} global_markers, and {self.subclass_markers:,} "
                f"subclass_markers for each of {self.subclasses} subclasses) and "
                f"{self.high_variance_genes:,} high_variance_genes; raise genes to at least "
                f"{population.first_plain_gene:,}, or lower those",
            )
        if self._noise_sd > _MOST_NOISE_SD:
            yield Problem(
                "data.noise",
                f"noise × |mean1 - mean0| is {self._noise_sd:g} on the log scale; "
                f"lower it to {_MOST_NOISE_SD:g} or less",
            )
        levels = population.levels(self._noise_sd, 0.0)
        if self.reads == "sage" and max(mean + 6 * sd for mean, _, sd in levels) > _MOST_SAGE_LOG:
            yield Problem(
                "data.reads",
                "sage would give counts too large to hold with these means and SDs, which are "
                "on the log scale; lower them, or give a number of reads",
            )

    @property
    def _noise_sd(self) -> float:
        return 0.0 if self.reads == "latent" else abs(self.mean1 - self.mean0) * self.noise

    @property
    def _has_blocks(self) -> bool:
        return min(self.block_size, max(self.global_markers, self.subclass_markers)) > 1

    def without_effect(self) -> frozenset[str]:
        idle = {
            "noise": self.reads == "latent" or self.mean0 == self.mean1,
            "correlation": self.correlation > 0 and not self._has_blocks,
            "block_size": self.correlation == 0 or not self._has_blocks,
            "subclasses": self.subclass_markers == 0,
        }
        return frozenset(name for name, is_idle in idle.items() if is_idle)

    def shape(self, evaluation: Evaluation, facts: DatasetFacts | None) -> Shape:
        training, test = evaluation.split(self._sizes())
        reads = None
        if self.reads == "sage":
            reads = sum(_SAGE_DEPTHS) / 2 * self._expected_total()
        elif self.reads != "latent":
            reads = sum(self.reads) / 2
        return Shape(
            genes=self.genes,
            training=training,
            test=test,
            counts=self.reads != "latent",
            markers=self.global_markers,
            reads=reads,
        )

    def family(self) -> Hashable:
        return _population(self)

    @classmethod
    def draw(
        cls, family: Sequence[Self], evaluation: Evaluation, replicate: Replicate, inputs: Inputs
    ) -> Iterator[tuple[int, Draw]]:
        members = [_plan(model, evaluation) for model in family]
        return draw_family(_population(family[0]), members, replicate.key)

    def describe(self) -> str:
        return (
            "Data were simulated with the model of Ghaffari et al. (2013). Log expression is "
            "normal, at a low or a high level. Global markers are high throughout class 1 and "
            "subclass markers in one of its subtypes; markers are correlated in blocks. "
            "High-variance genes are low or high whatever the class, and the other genes are low. "
            "A count is Poisson, with a mean of the sample's depth times the exponential of log "
            "expression plus normal noise. Latent data are the log expression itself."
        )

    def _condition(self) -> Condition:
        depths: tuple[float, ...] = ()
        if self.reads == "sage":
            depths = _SAGE_DEPTHS
        elif self.reads != "latent":
            total = self._expected_total()
            depths = (self.reads[0] / total, self.reads[1] / total)
        return Condition(self._noise_sd, depths, self.correlation if self._has_blocks else 0.0)

    def _expected_total(self) -> float:
        """The mean of Σ exp(λ + θ) over a sample's genes: the reads that a depth of 1 gives."""
        levels = _population(self).levels(self._noise_sd, 0.0)
        low, high = exps(np.array([mean + sd * sd / 2 for mean, _, sd in levels])).tolist()
        markers = (self.global_markers + self.subclass_markers) * self.class_share
        raised = markers + self.high_variance_genes / 2
        return (self.genes - raised) * low + raised * high


def _population(model: GaussianPoisson) -> Population:
    return Population(*(getattr(model, name) for name in Population._fields))


@lru_cache(maxsize=4096)
def _plan(model: GaussianPoisson, evaluation: Evaluation) -> Member:
    sizes = evaluation.split(model._sizes())
    return Member(model._condition(), *sizes)
