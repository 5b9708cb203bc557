"""The data model `resample`."""

import weakref
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from seqplan_workers.arrays import FLOAT_BYTES, Array, Floats, Indices
from seqplan_workers.dataset import Dataset, DatasetFacts
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.evaluation import ClassSizes, Evaluation
from seqplan_workers.metrics import METRICS
from seqplan_workers.models.base import Control, Draw, DrawnCovariates, Inputs, Replicate, Shape
from seqplan_workers.models.default_pipelines import ALL_GENES_AND_PANELS, CURVED_ON_A_PANEL
from seqplan_workers.models.resample.cohort import Cohort, CohortModel, count_classes
from seqplan_workers.models.resample.covariates import MOST_COVARIATES, covariates_of
from seqplan_workers.models.resample.splits import Split, matched_split, stratified_split
from seqplan_workers.models.resample.uncertainty import dataset_interval, difference_variance
from seqplan_workers.numerics.binomial import thin
from seqplan_workers.numerics.keys import derive_key, generator
from seqplan_workers.quantities import Depth
from seqplan_workers.samples import HeldSamples, Pool

HOLDOUT = 0.2
_TRIAL_SPLITS = 20  # where sizes vary between splits, the shape gives their mean over these
_WITH_READS: dict[int, tuple[Indices, Array]] = {}  # by the identity of a dataset


class Resample(CohortModel):
    """A dataset's own samples, split at random into training and test samples again and again."""

    name = "resample"
    title = "Resampled dataset"
    citation = (
        "Nadeau C, Bengio Y (2003). Inference for the generalization error. "
        "Machine Learning 52:239-281."
    )
    kind = "evaluation"
    realistic_depth = True
    controls: ClassVar[Mapping[Control, tuple[str, str]]] = {
        "shuffled": ("labels", "shuffled"),
        "matched": ("matching", "batch"),
        "covariates": ("predictors", "covariates"),
        "both": ("predictors", "both"),
    }
    verbatim = frozenset({"covariates"})
    limits = (
        "All splits reuse the same samples. More splits shrink the standard error, but not the "
        "dataset’s own uncertainty: quote the range.",
        "The results describe samples collected and processed like these. Another site or protocol "
        "usually does worse.",
        "Nothing here reaches beyond the dataset’s size or depth; that takes a forecast.",
    )
    defaults: ClassVar[dict[str, Any]] = {
        "replicates": 100,
        "analysis": [ALL_GENES_AND_PANELS, CURVED_ON_A_PANEL],
        "evaluation": {"holdout": HOLDOUT},
        # Among a split's few test samples, some class always looks worse than any class is.
        "metrics": [
            name
            for name in dict.fromkeys(["balanced_error", *METRICS])
            if METRICS[name].rests_on != "worst"
        ],
    }

    samples: int | None = Field(None, ge=4, le=1_000_000)
    """Train as a study of this many samples would, and test on the rest. Left out, all of them."""
    reads: Depth | None = None
    """Thin every deeper library to this many reads, such as 1M. Left out, none is thinned."""
    labels: Literal["real", "shuffled"] = "real"
    """With shuffled, each replicate permutes the labels, which shows what chance can achieve."""
    matching: Literal["none", "batch"] = "none"
    """With batch, each batch gives every class equally often, so that batch cannot help."""
    covariates: tuple[Annotated[str, Field(max_length=200)], ...] | None = Field(
        None, max_length=MOST_COVARIATES
    )
    """Sheet columns, such as age and sex. The error is also given for each of their subgroups."""
    predictors: Literal["genes", "covariates", "both"] = "genes"
    """What the classes are predicted from."""

    @field_validator("covariates", mode="before")
    @classmethod
    def _one_or_several(cls, written: Any) -> Any:
        return [written] if isinstance(written, str) else written or None

    @model_validator(mode="after")
    def _controls_have_their_columns(self) -> Self:
        if self.matching == "batch" and self.batch is None:
            raise SpecError(Problem("data.matching", "needs data.batch, the column of batches"))
        if self.predictors != "genes" and not self.covariates:
            raise SpecError(
                Problem("data.predictors", "needs data.covariates, the sheet's columns")
            )
        return self

    @property
    def tests_whole_dataset(self) -> bool:
        is_control = any(getattr(self, field) == value for field, value in self.controls.values())
        return not (self.samples or self.reads or is_control)

    def main_scenario(self) -> Self | None:
        whole = self.model_copy(update={"samples": None, "reads": None, "labels": "real"})
        return None if whole == self else whole

    def shape(self, evaluation: Evaluation, facts: DatasetFacts | None) -> Shape:
        if facts is None:
            raise SpecError(Problem("data.dataset", "is not a known dataset"))
        cohort = self.cohort(facts)
        covariates_of(facts, self.covariates or (), cohort.rows)  # which refuses unfit columns
        if self.samples is not None and self.samples > len(cohort.rows):
            message = (
                f"must be at most {len(cohort.rows)}, the samples that there are; got "
                f"{self.samples}. The model pilot forecasts larger studies."
            )
            raise SpecError(Problem("data.samples", message))
        trials = 1 if cohort.groups is None else _TRIAL_SPLITS
        splits = [self._split(cohort, evaluation, derive_key(0, trial)) for trial in range(trials)]
        donors = np.mean([len(np.unique(cohort.donors[training])) for training, _ in splits])
        used = cohort.take(np.concatenate(splits[0]))
        return Shape(
            genes=facts.genes,
            training=_mean_sizes(cohort, [training for training, _ in splits]),
            test=_mean_sizes(cohort, [test for _, test in splits]),
            reads=float(np.minimum(cohort.library_sizes, self.reads or np.inf).mean()),
            donors=None if cohort.groups is None else round(donors),
            class_donors=None if cohort.groups is None else used.class_donors,
            tests_real_samples=self.labels == "real",
        )

    @classmethod
    def drawn_bytes(cls, shape: Shape, dataset_cells: int) -> int:
        """Every sample is held, however few train: as kernels take it, and thinned."""
        return 2 * FLOAT_BYTES * dataset_cells

    def family(self) -> Hashable:
        return self.dataset, self.group, self.batch, self.min_reads

    @classmethod
    def draw(
        cls, family: Sequence[Self], evaluation: Evaluation, replicate: Replicate, inputs: Inputs
    ) -> Iterator[tuple[int, Draw]]:
        dataset, key = inputs.datasets[family[0].dataset], replicate.key
        cohort = family[0].cohort(dataset.facts)
        genes, counts = _with_reads(dataset)
        by_depth = defaultdict(list)
        for position, model in enumerate(family):
            by_depth[model.reads].append(position)
        for reads, positions in by_depth.items():
            matrix = counts
            if reads is not None:
                shares = np.ones(len(counts))
                shares[cohort.rows] = reads / cohort.library_sizes
                matrix = thin(counts, shares, derive_key(key, "thinning"))
            pool = Pool(matrix)
            for position in positions:
                model = family[position]
                yield position, model._draw(dataset.facts, cohort, pool, genes, evaluation, key)

    def uncertainty(self, values: Floats, metric: str, shape: Shape) -> tuple[float, float] | None:
        known = values[~np.isnan(values)]
        if self.labels == "shuffled" or not len(known):
            return None
        return dataset_interval(known, metric, shape)

    def lasting_variance(self, variances: Floats, metric: str, shape: Shape) -> Floats:
        if self.labels == "shuffled":  # each replicate has labels of its own
            return np.zeros_like(variances)
        return difference_variance(variances, metric, shape)

    def describe(self) -> str:
        within = f" within each {self.batch}" if self.batch else ""
        sentences = {
            "The dataset's own samples were split at random into training and test samples, "
            "keeping the classes' shares, and every step of a pipeline was fitted to the training "
            "samples alone. Intervals are 95% Wilson intervals, widened by the spread between "
            "splits with the correction of Nadeau and Bengio.": True,
            f"Samples with the same {self.group} were never separated.": self.group,
            "Smaller studies trained on fewer samples and were tested on the rest.": self.samples,
            "Lower depths were made by binomial thinning, of each library to the lesser of its own "
            "depth and the target.": self.reads,
            f"As a control, labels were shuffled{within}.": self.labels == "shuffled",
            "Batch was taken into account by drawing equally many samples of every class from "
            f"each {self.batch}.": self.matching == "batch",
            f"The covariates ({', '.join(self.covariates or ())}) entered a ridge logistic "
            "regression, with a blank taking the training samples' mean.": self.predictors
            != "genes",
            "To combine the two, it also took each pipeline's cross-validated answers on the "
            "training samples, which is known as pre-validation.": self.predictors == "both",
        }
        return " ".join(sentence for sentence, applies in sentences.items() if applies)

    def _split(self, cohort: Cohort, evaluation: Evaluation, key: int) -> Split:
        if evaluation.holdout is None:
            message = f"resample has no fresh samples; give holdout, such as {HOLDOUT}, instead"
            raise SpecError(Problem("evaluation.test_samples", message))
        split = matched_split if self.matching == "batch" else stratified_split
        return split(cohort, evaluation.holdout, generator(derive_key(key, "split")), self.samples)

    def _draw(
        self,
        facts: DatasetFacts,
        cohort: Cohort,
        pool: Pool,
        genes: Indices,
        evaluation: Evaluation,
        key: int,
    ) -> Draw:
        if self.labels == "shuffled":
            cohort = cohort.shuffled(generator(derive_key(key, "shuffle")))
        sides = self._split(cohort, evaluation, key)
        training, test = map(cohort.take, sides)
        dropped = f"left out for having too few reads: {', '.join(cohort.dropped)}"
        return Draw(
            training=HeldSamples(pool, training.labels, training.groups, training.rows),
            test=HeldSamples(pool, test.labels, test.groups, test.rows),
            notes={"dropped": dropped} if cohort.dropped else {},
            gene_ids=genes,
            sample_names=(
                [facts.samples[row] for row in training.rows],
                [facts.samples[row] for row in test.rows],
            ),
            test_rows=test.rows if self.labels == "real" else None,
            covariates=self._drawn_covariates(facts, cohort, *sides),
        )

    def _drawn_covariates(
        self, facts: DatasetFacts, cohort: Cohort, training: Indices, test: Indices
    ) -> DrawnCovariates | None:
        if self.predictors == "genes":
            return None
        covariates = covariates_of(facts, self.covariates or (), cohort.rows)
        values = np.hstack([each.as_predictors() for each in covariates])
        return DrawnCovariates(values[training], values[test], self.predictors == "both")


def _mean_sizes(cohort: Cohort, sides: list[Indices]) -> ClassSizes:
    sizes = [count_classes(cohort.labels[side], cohort.classes) for side in sides]
    return tuple(round(size) for size in np.mean(sizes, axis=0))


def _with_reads(dataset: Dataset) -> tuple[Indices, Array]:
    """Leave out genes with no read in any sample: they can be most of a table, and tell nothing."""
    identity = id(dataset)
    if identity not in _WITH_READS:
        genes = np.flatnonzero(dataset.counts.any(axis=0))
        fewer = len(genes) < dataset.counts.shape[1]
        _WITH_READS[identity] = (
            genes,
            dataset.counts.take(genes, axis=1) if fewer else dataset.counts,
        )
        weakref.finalize(dataset, _WITH_READS.pop, identity, None)
    return _WITH_READS[identity]
