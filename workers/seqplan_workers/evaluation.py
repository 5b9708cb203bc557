"""How a replicate's samples are divided between training and testing."""

import math
from typing import Self

from pydantic import Field, model_validator

from seqplan_workers.settings import Settings

ClassSizes = tuple[int, int]  # samples in class 0 and in class 1


def class_sizes(samples: int, share: float) -> ClassSizes:
    """Divide samples between the classes; class 1 gets `share`, with halves rounded up."""
    positives = math.floor(round(samples * share, 9) + 0.5)
    return samples - positives, positives


class Evaluation(Settings):
    """What each fitted pipeline is tested on."""

    test_samples: int | None = Field(None, ge=2, le=100_000)
    """Fresh samples drawn to test on, besides `samples`."""
    holdout: float | None = Field(None, gt=0, lt=1)
    """Instead of fresh samples, the share of each class that is kept back to test on."""
    prevalence: float | None = Field(None, gt=0, lt=1)
    """The share of class 1 among fresh test samples. They are balanced unless it is given."""

    @model_validator(mode="after")
    def _one_kind_of_test(self) -> Self:
        if self.holdout is not None and self.test_samples is not None:
            raise ValueError("give test_samples or holdout, not both")
        if self.holdout is not None and self.prevalence is not None:
            raise ValueError("a holdout keeps the classes' shares; remove prevalence or holdout")
        return self

    def split(self, sizes: ClassSizes) -> tuple[ClassSizes, ClassSizes]:
        """Return the class sizes of the training and of the test samples of a study."""
        if self.test_samples is not None:
            return sizes, class_sizes(self.test_samples, self.prevalence or 0.5)
        kept = [math.ceil(round(size * (1 - (self.holdout or 0)), 9)) for size in sizes]
        return (kept[0], kept[1]), (sizes[0] - kept[0], sizes[1] - kept[1])
