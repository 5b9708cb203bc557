"""What the models of negative-binomial counts have in common."""

from abc import abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from seqplan_workers.arrays import Indices
from seqplan_workers.dataset import MOST_CLASSES, DatasetFacts
from seqplan_workers.evaluation import ClassSizes, Evaluation
from seqplan_workers.models.base import DataModel, Draw, Inputs, Replicate
from seqplan_workers.models.class_shares import ClassShares, parse_shares, study_sizes
from seqplan_workers.models.negative_binomial.population import Depth, Population, sample_numbers
from seqplan_workers.models.negative_binomial.sampling import Sampler, SequencedSamples
from seqplan_workers.numerics.keys import derive_key


class GammaPoissonModel(DataModel):
    """A model that names a population and a depth. Scenarios of one population share draws."""

    samples: int = Field(60, ge=2, le=10_000)
    """Samples in the study, over all classes."""
    classes: int = Field(2, ge=2, le=MOST_CLASSES)
    """How many classes there are. Left out, it is 2, or as many as `class_shares` gives."""
    class_share: float = Field(0.5, gt=0, lt=1)
    """With two classes, the share of the samples that are in class 1."""
    class_shares: ClassShares | None = None
    """A share for each class, such as `[0.5, 0.3, 0.2]` or `2:1:1`. Left out, they are equal. To
    compare several, list them: `[1:1:1, 2:1:1]`."""

    @model_validator(mode="before")
    @classmethod
    def _classes_follow_shares(cls, written: dict[str, Any]) -> dict[str, Any]:
        with suppress(ValueError):  # the field's own check reports it
            return {"classes": len(parse_shares(written.get("class_shares")))} | written
        return written

    @model_validator(mode="after")
    def _every_class_has_samples(self) -> Self:
        self._sizes()
        return self

    def _sizes(self) -> ClassSizes:
        return study_sizes(self.samples, self.classes, self.class_share, self.class_shares)

    def without_effect(self) -> frozenset[str]:
        return frozenset({"class_share"} if self.classes > 2 or self.class_shares else ())

    def sample_step(self, facts: DatasetFacts | None) -> int:
        return self.classes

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
        return evaluation.split(self._sizes())

    @classmethod
    def draw(
        cls, family: Sequence[Self], evaluation: Evaluation, replicate: Replicate, inputs: Inputs
    ) -> Iterator[tuple[int, Draw]]:
        population = family[0].population(derive_key(replicate.key, cls.name))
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
        first = (0,) * self.classes
        return _samples(first, training, False), _samples(first if fresh else training, test, fresh)


def _samples(starts: ClassSizes, sizes: ClassSizes, fresh: bool) -> Indices:
    positions = [np.arange(start, start + size) for start, size in zip(starts, sizes, strict=True)]
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return np.sort(sample_numbers(labels, len(sizes), np.concatenate(positions), fresh))
