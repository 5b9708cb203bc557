"""The settings of the transcriptome model."""

import math
from collections.abc import Hashable, Mapping
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.evaluation import Evaluation
from seqplan_workers.models.base import Shape
from seqplan_workers.models.default_pipelines import ALL_GENES_AND_PANELS
from seqplan_workers.models.negative_binomial.base import GammaPoissonModel
from seqplan_workers.models.negative_binomial.population import Depth, Population
from seqplan_workers.models.transcriptome.population import Guess, transcriptome
from seqplan_workers.numerics.elementary import logs
from seqplan_workers.quantities import ReadRange

CASES = {
    "weak": Guess(markers=10, fold_change=1.7, marker_cpm=1, biological_cv=0.6),
    "middling": Guess(markers=20, fold_change=2, marker_cpm=2, biological_cv=0.5),
    "strong": Guess(markers=40, fold_change=2.5, marker_cpm=4, biological_cv=0.4),
}
_MOST_MARKER_CPM = 500_000


class Transcriptome(GammaPoissonModel):
    """For planning without a pilot: a real transcriptome's abundances, and markers that you guess.

    Its answers are as good as the guesses, so compare a weak, a middling and a strong case.
    """

    name = "transcriptome"
    title = "transcriptome model"
    kind = "forecast"
    realistic_depth = True
    leading_case = ("case", "middling")
    defaults: ClassVar[Mapping[str, Any]] = {
        "replicates": 100,
        "analysis": ALL_GENES_AND_PANELS,
        "evaluation": {"test_samples": 400},
        "metrics": ["balanced_error", "auc"],
    }

    reads: ReadRange = (10e6, 10e6)
    """The mean reads assigned to genes in a sample, such as 10M."""
    case: Literal["weak", "middling", "strong"] = "middling"
    """Supplies whichever of `markers`, `fold_change`, `marker_cpm` and `biological_cv` you leave
    out. Weak is 10, 1.7, 1 and 0.6; middling is 20, 2, 2 and 0.5; strong is 40, 2.5, 4 and 0.4."""
    markers: int | None = Field(None, ge=0, le=100_000)
    """How many genes differ between the classes. Each is high in one class, and the classes share
    them equally: with two, half go up in class 1 and half go down."""
    fold_change: float | None = Field(None, ge=1, le=1000)
    """How many times more a marker is expressed in its class than in the others (not its log)."""
    marker_cpm: float | None = Field(None, ge=0.001, le=100_000)
    """A marker's counts per million, midway between high and low. A typical gene has about 3."""
    biological_cv: float | None = Field(None, ge=0, le=5)
    """A gene's SD between samples of one class, as a share of its mean: about 0.1 for inbred
    animals, and 0.4 or more for people."""
    marker_correlation: float = Field(0.2, ge=0, lt=1)
    """How far the markers move together within a class, as genes of one pathway do. At 0, enough
    markers give a perfect classifier, which real studies seldom reach."""
    library_cv: float = Field(0.3, ge=0, le=3)
    """The spread of library sizes: their SD as a share of `reads`."""
    genes: int = Field(15_000, ge=2, le=200_000)
    """Genes with any expression."""

    @property
    def guess(self) -> Guess:
        given = {name: getattr(self, name) for name in Guess._fields}
        return CASES[self.case]._replace(**{k: v for k, v in given.items() if v is not None})

    @model_validator(mode="after")
    def _markers_fit(self) -> Self:
        markers, fold_change, cpm, _ = self.guess
        if markers >= self.genes:
            message = f"{markers:,} markers need more than {self.genes:,} genes; raise genes"
            raise SpecError(Problem("data.markers", f"{message}, or lower markers"))
        if markers * cpm * math.sqrt(fold_change) > _MOST_MARKER_CPM:
            message = (
                f"{markers:,} markers at {cpm:g} CPM and {fold_change:g}-fold could take over "
                "half of all reads; lower marker_cpm or markers"
            )
            raise SpecError(Problem("data.marker_cpm", message))
        return self

    def without_effect(self) -> frozenset[str]:
        markers, _, _, biological_cv = self.guess
        idle = {
            "case": all(getattr(self, name) is not None for name in Guess._fields),
            "fold_change": markers == 0,
            "marker_cpm": markers == 0,
            "marker_correlation": markers == 0 or biological_cv == 0,
        }
        return super().without_effect() | {name for name, is_idle in idle.items() if is_idle}

    def shape(self, evaluation: Evaluation, facts: DatasetFacts | None) -> Shape:
        training, test = self.split(evaluation)
        return Shape(
            genes=self.genes,
            training=training,
            test=test,
            markers=self.guess.markers,
            reads=sum(self.reads) / 2,
        )

    def family(self) -> Hashable:
        return self.classes, self.genes, self.guess, self.marker_correlation

    def depth(self) -> Depth:
        log_variance = logs(np.array(1 + self.library_cv * self.library_cv))
        return Depth(*self.reads, log_sd=math.sqrt(log_variance))

    def population(self, key: int) -> Population:
        return transcriptome(key, self.classes, self.genes, self.guess, self.marker_correlation)

    def assumed(self) -> str:
        markers, fold_change, cpm, cv = self.guess
        return (
            f"{markers:,} markers ({fold_change:g}-fold change, {cpm:g} CPM, biological CV {cv:g})"
        )

    def describe(self) -> str:
        cases = "; ".join(
            f"{name}, {g.markers} markers of {g.fold_change:g}-fold change at {g.marker_cpm:g} CPM "
            f"with a biological CV of {g.biological_cv:g}"
            for name, g in CASES.items()
        )
        return (
            "Counts were simulated from guesses, not from pilot data. Gene abundances follow two "
            "log-normal components shaped like mammalian mRNA, spanning about seven orders of "
            "magnitude. The classes share the markers equally, each of which is high in one class, "
            "and they vary together within a class. Other genes are independent and negative "
            "binomial, and library sizes are log-normal. Settings that the spec leaves out come "
            f"from its case: {cases}."
        )
