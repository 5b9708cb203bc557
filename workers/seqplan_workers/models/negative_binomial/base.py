"""What the models of negative-binomial counts have in common."""

from abc import abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from seqplan_workers.arrays import Indices
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.evaluation import ClassSizes, Evaluation, class_sizes
from seqplan_workers.models.base import DataModel, Draw, Inputs
from seqplan_workers.models.negative_binomial.population import Depth, Population, sample_numbers
from seqplan_workers.models.negative_binomial.sampling import Sampler, SequencedSamples
from seqplan_workers.numerics.keys import derive_key


class GammaPoissonModel(DataModel):
    """A model that names a population and a depth. Scenarios of one population share draws."""

    samples: int = Field(60, ge=2, le=10_000)
    """Samples in the study, over both classes."""
    class_share: float = Field(0.5, gt=0, lt=1)
    """The share of the samples that are in class 1."""

    @model_validator(mode="after")
    def _both_classes_have_samples(self) -> Self:
        if 0 in class_sizes(self.samples, self.class_share):
            message = (
                f"{self.class_share:g} of {self.samples} samples leaves a class empty; "
                "move it towards 0.5, or raise samples"
            )
            raise SpecError(Problem("data.class_share", message))
        return self

    @abstractmethod
    def population(self, key: int) -> Population:
        """Draw one replicate's genes. It may read only the settings in `family`."""

    @abstractmethod
    def depth(self) -> Depth:
        """Say how deeply the samples are sequenced."""

    @abstractmethod
    def family(self) -> Hashable:
        """The settings that make the population."""

    def split(self, evaluation: Evaluation) -> tuple[ClassSizes, ClassSizes]:
        return evaluation.split(class_sizes(self.samples, self.class_share))

    @classmethod
    def draw(
        cls, family: Sequence[Self], evaluation: Evaluation, key: int, inputs: Inputs
    ) -> Iterator[tuple[int, Draw]]:
        population = family[0].population(derive_key(key, cls.name))
        notes = {} if len(population.markers) else {"markers": "no DE genes"}
        training_sets, test_sets = zip(*(m._sample_sets(evaluation) for m in family), strict=True)
        training, test = Sampler(population, training_sets), Sampler(population, test_sets)
        depths = [model.depth() for model in family]
        for member in sorted(range(len(family)), key=depths.__getitem__):
            draw = Draw(
                SequencedSamples(training, depths[member], training_sets[member]),
                SequencedSamples(test, depths[member], test_sets[member]),
                population.markers,
                notes,
            )
            yield member, draw

    def _sample_sets(self, evaluation: Evaluation) -> tuple[Indices, Indices]:
        training, test = self.split(evaluation)
        fresh = evaluation.test_samples is not None
        test_starts = (0, 0) if fresh else training
        return _samples((0, 0), training, False), _samples(test_starts, test, fresh)


def _samples(starts: ClassSizes, sizes: ClassSizes, fresh: bool) -> Indices:
    positions = [np.arange(start, start + size) for start, size in zip(starts, sizes, strict=True)]
    classes = np.repeat([False, True], sizes)
    return np.sort(sample_numbers(classes, np.concatenate(positions), fresh))
