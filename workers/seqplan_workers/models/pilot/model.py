"""The settings of the `pilot` model."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from seqplan_workers.arrays import Floats
from seqplan_workers.dataset import Dataset, DatasetFacts
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.evaluation import ClassSizes, Evaluation
from seqplan_workers.metrics.sampling_noise import likely_range
from seqplan_workers.models.base import Draw, Inputs, Prepared, Replicate, Shape
from seqplan_workers.models.class_shares import ClassShares, study_sizes
from seqplan_workers.models.default_pipelines import ALL_GENES_AND_PANELS
from seqplan_workers.models.pilot.checks import fit_checks
from seqplan_workers.models.pilot.fitted import Genes, Worlds
from seqplan_workers.models.pilot.fitting import fit_pilot
from seqplan_workers.models.pilot.real_curves import REAL_CURVES, Curves
from seqplan_workers.models.pilot.simulation import (
    MOST_LIBRARY_SPREAD,
    Donors,
    Libraries,
    SimulatedSamples,
    Tissue,
    World,
    library_spread,
)
from seqplan_workers.models.resample.cohort import Cohort, CohortModel
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.quantities import Depth

# For what no world allows for, at any size: about 2 points at an error of 10%.
_MODEL_ERROR = 0.03


class Pilot(CohortModel):
    """A model fitted to your own pilot, which simulates larger, shallower and deeper studies."""

    name = "pilot"
    title = "forecast from a pilot"
    kind = "forecast"
    realistic_depth = True
    limits = (
        "The forecast takes the pilot to be a fair sample of the future study, with the same "
        "tissue, protocol and labelling.",
        "It can be too hopeful as well as too cautious: quote the range.",
    )
    back_test = (
        "On public cohorts left out of its calibration, pilots of 12, 24 and 40 samples missed a "
        "larger study’s error by about 8, 5 and 4 points, and the 80% range held it 73%, 83% and "
        "77% of the time. With three to five classes of 12 samples each, the miss was about 7 "
        "points, mostly on the cautious side, and the range held the error 75% of the time."
    )
    defaults: ClassVar[dict[str, Any]] = {
        "replicates": 200,
        "analysis": ALL_GENES_AND_PANELS,
        "evaluation": {"test_samples": 200},
        "metrics": ["balanced_error", "auc", "sensitivity", "specificity"],
    }

    samples: int | None = Field(None, ge=4, le=10_000)
    """Samples in the study, over all classes. Left out, as many as the pilot has."""
    class_share: float = Field(0.5, gt=0, lt=1)
    """The share of the samples that are in class 1, if there are two classes."""
    class_shares: ClassShares | None = None
    """Each class's share of the samples, in the dataset's order: [0.5, 0.3, 0.2] or 2:1:1. Left
    out, they are equal."""
    reads: Depth | None = None
    """The mean number of reads assigned to genes per sample, such as 10M. Left out, the pilot's."""
    library_spread: float | None = Field(None, ge=0, le=MOST_LIBRARY_SPREAD)
    """How much library sizes vary, as the SD of their natural logs: at 0.3, two libraries in
    three are within about 30% of the usual size. Left out, as in the pilot."""

    def shape(self, evaluation: Evaluation, facts: DatasetFacts | None) -> Shape:
        assert facts is not None
        cohort = self.cohort(facts)
        training, test = self._sizes(evaluation, len(cohort.rows), cohort.classes)
        if cohort.paired and max(training) > min(training) + 1:
            field = "data.class_shares" if self.class_shares else "data.class_share"
            message = "must leave the classes equal in a paired study: each donor gives them all"
            raise SpecError(Problem(field, message))
        return Shape(
            genes=facts.genes,
            training=training,
            test=test,
            reads=self.reads or float(cohort.library_sizes.mean()),
            donors=None if self.group is None else Donors.of(cohort).count(training),
            model_error=_MODEL_ERROR,
            evenly_spread=True,
        )

    def sample_step(self, facts: DatasetFacts | None) -> int:
        assert facts is not None
        return len(facts.classes) * Donors.of(self.cohort(facts)).per_class

    def family(self) -> Hashable:
        return self.preparation()

    def prepare(self, dataset: Dataset, seed: int, curves: Curves = REAL_CURVES) -> Prepared:
        """The back-test gives `curves` that owe nothing to the pilot's cohort."""
        cohort = self.cohort(dataset.facts)
        fit = fit_pilot(dataset.counts, cohort, derive_key(seed, "pilot"), curves)
        return {
            **fit.genes.arrays(),
            **fit.worlds.arrays(),
            **fit_checks(fit, dataset.counts, cohort, derive_key(seed, "checks")),
            **{name: np.array(value) for name, value in _facts(cohort).items()},
            **fit.signal.arrays(),
        }

    @classmethod
    def draw(
        cls, family: Sequence[Self], evaluation: Evaluation, replicate: Replicate, inputs: Inputs
    ) -> Iterator[tuple[int, Draw]]:
        prepared = inputs.prepared[family[0].preparation()]
        genes, key = Genes.read(prepared), replicate.key
        world = World(genes, Worlds.read(prepared), replicate.quantile)
        donors = Donors(int(prepared["donor_samples"]), bool(prepared["paired"]))
        pilot = int(prepared["pilot_samples"]), len(genes.class_shares)
        sizes = np.array([model._sizes(evaluation, *pilot) for model in family])
        tissues = [
            Tissue(world, sizes[:, 0].max(axis=0), donors, derive_key(key, "training")),
            Tissue(world, sizes[:, 1].max(axis=0), Donors(), derive_key(key, "test")),
        ]
        depths = [model._depth(prepared) for model in family]
        for depth in dict.fromkeys(depths):
            training, test = (Libraries(tissue, *depth) for tissue in tissues)
            for member in (m for m, own in enumerate(depths) if own == depth):
                studied = SimulatedSamples(
                    training, sizes[member, 0], donors if family[0].group else None
                )
                tested = SimulatedSamples(test, sizes[member, 1])
                yield member, Draw(studied, tested, gene_ids=genes.gene_ids)

    def uncertainty(self, values: Floats, metric: str, shape: Shape) -> tuple[float, float] | None:
        """Each replicate is another truth that fits the pilot, so their spread is the range."""
        values = values[~np.isnan(values)]
        if len(values) < 2:
            return None
        return likely_range(values, metric, shape.test, shape.model_error)

    def lasting_variance(self, variances: Floats, metric: str, shape: Shape) -> Floats:
        """The pilot's own uncertainty is somewhere in that spread, so all of it is kept."""
        return variances

    def describe(self) -> str:
        return (
            "Counts were simulated from a Poisson log-normal model fitted to the pilot, with "
            "gene-wise means, moderated biological variances and shared factors; genes detected in "
            "too few samples were left out. Each replicate drew the class differences from their "
            "posterior under an empirical-Bayes scale mixture calibrated on permuted labels. Their "
            "size, their concentration and their variation between samples were then set so that "
            "the replicates' learning curves follow those of 30 tasks in 12 public cohorts, given "
            "the pilot's cross-validated performance on each pair of classes. Library sizes "
            "followed the shape of the pilot's. Ranges hold 80% of the studies that are consistent "
            "with the pilot."
        )

    def _sizes(
        self, evaluation: Evaluation, pilot_samples: int, classes: int
    ) -> tuple[ClassSizes, ClassSizes]:
        samples = self.samples or pilot_samples
        return evaluation.split(study_sizes(samples, classes, self.class_share, self.class_shares))

    def _depth(self, prepared: Prepared) -> tuple[float, float]:
        spread = prepared["library_spread"] if self.library_spread is None else self.library_spread
        return self.reads or float(prepared["pilot_reads"]), float(spread)


def _facts(cohort: Cohort) -> dict[str, float]:
    donors = Donors.of(cohort)
    return {
        "confounded": not cohort.separable,
        "pilot_samples": len(cohort.rows),
        "pilot_reads": cohort.library_sizes.mean(),
        "library_spread": library_spread(cohort),
        "donor_samples": donors.per_class,
        "paired": donors.paired,
    }
