"""The simulator of Witten (2011), which the benchmark of Pramana et al. (2022) uses."""

from collections.abc import Hashable, Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.evaluation import Evaluation
from seqplan_workers.models.base import Shape
from seqplan_workers.models.negative_binomial.base import GammaPoissonModel
from seqplan_workers.models.negative_binomial.population import FIRST, Depth, Population
from seqplan_workers.numerics.draws import normals, uniforms
from seqplan_workers.numerics.elementary import exps, logs
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.quantities import ReadRange

_MEAN_BASELINE = 25.0
_PUBLISHED_DEPTH = Depth(0.2, 2.2, in_reads=False)


class NegativeBinomial(GammaPoissonModel):
    """The published benchmark of Pramana et al.: independent negative-binomial genes.

    Its genes are all about equally abundant, so it says little about the depth a real study needs.
    """

    name = "negative-binomial"
    title = "negative-binomial model"
    citation = (
        "Witten DM (2011). Classification and clustering of sequencing data using a Poisson "
        "model. Annals of Applied Statistics 5:2493–2518. Pramana, Hardiyanta, Hidayat, Mariyah "
        "(2022). Narra J 2(1):e60."
    )
    terms: ClassVar[Mapping[str, str]] = {
        "DE share": "The share of genes that differ between the classes.",
        "Dispersion": "How much counts vary between the samples of one class.",
    }
    defaults: ClassVar[Mapping[str, Any]] = {
        "replicates": 100,
        "analysis": {
            "transform": "vst",
            "selection": "none",
            "classifier": ["logistic", "svm", "forest"],
        },
        "evaluation": {"test_samples": 1000},
        "metrics": ["error", "auc"],
    }

    genes: int = Field(500, ge=1, le=200_000)
    """Genes measured in each sample."""
    dispersion: float = Field(0.1, ge=0, le=100)
    """φ, the same for all genes: a count of mean μ has variance μ + φμ². 0 gives Poisson counts."""
    de_fraction: float = Field(0.3, ge=0, le=1)
    """Each gene's chance of being differentially expressed (DE). A replicate may have none."""
    signal: float = Field(1.0, ge=0, le=5)
    """The SD, on the natural-log scale, of each class's effect on a DE gene."""
    reads: ReadRange | None = None
    """Expected reads per sample, such as 1M or 250K-300K. Without it, depth is as published:
    about 30 reads a gene, and up to 11 times as many in one sample as in another."""

    def without_effect(self) -> frozenset[str]:
        return super().without_effect() | ({"signal"} if self.de_fraction == 0 else set())

    def shape(self, evaluation: Evaluation, facts: DatasetFacts | None) -> Shape:
        training, test = self.split(evaluation)
        depth = self.depth()
        reads = (depth.low + depth.high) / 2
        if not depth.in_reads:
            raised = self.de_fraction * np.expm1(self.signal**2 / 2)
            reads *= self.genes * _MEAN_BASELINE * (1 + float(raised))
        markers = self.genes if self.de_fraction else 0
        return Shape(genes=self.genes, training=training, test=test, markers=markers, reads=reads)

    def family(self) -> Hashable:
        return self.classes, self.genes, self.dispersion, self.de_fraction, self.signal

    def depth(self) -> Depth:
        return _PUBLISHED_DEPTH if self.reads is None else Depth(*self.reads)

    def population(self, key: int) -> Population:
        genes = np.arange(self.genes)
        baselines = -_MEAN_BASELINE * logs(uniforms(derive_key(key, "baseline"), FIRST, genes))
        markers = np.flatnonzero(uniforms(derive_key(key, "de"), FIRST, genes) < self.de_fraction)
        means = np.repeat(baselines, self.classes, axis=0)
        effects = normals(derive_key(key, "effect"), np.arange(self.classes), markers)
        means[:, markers] *= exps(self.signal * effects)
        return Population(key, means, np.full(self.genes, self.dispersion), markers)

    def describe(self) -> str:
        depth = (
            "A sample's depth multiplies its means, and is uniform between 0.2 and 2.2."
            if self.reads is None
            else "A sample's means are scaled to add up to its number of reads."
        )
        return (
            "Counts were simulated with the model of Witten (2011), as in Pramana et al. (2022). "
            "Each gene's baseline is exponential with mean 25. Genes are differentially expressed "
            "independently, and each class multiplies such a gene's baseline by its own "
            f"log-normal effect. {depth} Counts are independent and negative binomial, with one "
            "dispersion for all genes. Classes have their exact shares, and no gene is dropped."
        )
