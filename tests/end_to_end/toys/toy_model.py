"""A data model that the product has never heard of."""

from typing import ClassVar

import numpy as np

from seqplan_workers.evaluation import class_sizes
from seqplan_workers.models.base import DataModel, Draw, Shape
from seqplan_workers.numerics.keys import derive_key, generator
from seqplan_workers.samples import HeldSamples

GENES, MARKERS = 30, 4


class Dice(DataModel):
    """Each gene is a throw of dice, a few of which are loaded in class 1."""

    name = "dice"
    title = "dice model"
    kind = "forecast"
    limits = ("Genes are not dice.",)
    defaults: ClassVar = {
        "replicates": 12,
        "analysis": {"selection": "t-test", "features": [2, 4], "classifier": "lda"},
        "evaluation": {"test_samples": 200},
        "metrics": ["youden"],
    }

    samples: int = 20
    """Samples in the study."""
    loading: float = 0.1
    """How much more often a loaded die shows an even number."""

    def shape(self, evaluation, facts):
        training, test = evaluation.split(class_sizes(self.samples, (1, 1)))
        return Shape(genes=GENES, training=training, test=test, markers=MARKERS)

    @classmethod
    def draw(cls, family, evaluation, replicate, inputs):
        for place, model in enumerate(family):
            shape, random = (
                model.shape(evaluation, None),
                generator(derive_key(replicate.key, cls.name)),
            )
            parts = [model.thrown(sizes, random) for sizes in (shape.training, shape.test)]
            yield place, Draw(*parts, np.arange(MARKERS))

    def thrown(self, sizes, random):
        labels = np.repeat([False, True], sizes)
        chances = 0.5 + self.loading * np.outer(labels, np.arange(GENES) < MARKERS)
        return HeldSamples(random.binomial(50, chances).astype(float), labels)

    def describe(self):
        return "Counts are the even numbers in fifty throws of a die."
