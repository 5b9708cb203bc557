"""How a replicate's samples are divided between training and testing."""

import math
from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.settings import Settings

ClassSizes = tuple[int, ...]  # the samples in each class


def class_sizes(samples: int, shares: Sequence[float]) -> ClassSizes:
    """Divide samples between the classes, in proportion to `shares`.

    By Webster's rounding, no class shrinks as the study grows. A tie goes to the later class.
    """
    quotas = [samples * share / sum(shares) for share in shares]
    sure = max(1 - len(shares) / max(samples, 1), 0)  # no class gets less of its quota than this
    sizes = [math.floor(sure * quota) for quota in quotas]
    for _ in range(samples - sum(sizes)):
        claims = [
            round(quota / (size + 0.5), 12) for quota, size in zip(quotas, sizes, strict=True)
        ]
        sizes[max(reversed(range(len(sizes))), key=claims.__getitem__)] += 1
    return tuple(sizes)


class Evaluation(Settings):
    """What each fitted pipeline is tested on."""

    test_samples: int | None = Field(None, ge=2, le=100_000)
    """Fresh samples drawn to test on, besides `samples`."""
    holdout: float | None = Field(None, gt=0, lt=1)
    """Instead of fresh samples, the share of each class that is kept back to test on."""
    prevalence: float | None = Field(None, gt=0, lt=1)
    """The share of class 1 among fresh test samples of two classes. Left out, they are balanced."""

    @model_validator(mode="after")
    def _one_kind_of_test(self) -> Self:
        if self.holdout is not None and self.test_samples is not None:
            raise ValueError("give test_samples or holdout, not both")
        if self.holdout is not None and self.prevalence is not None:
            raise ValueError("a holdout keeps the classes' shares; remove prevalence or holdout")
        return self

    def split(self, sizes: ClassSizes) -> tuple[ClassSizes, ClassSizes]:
        """Return the class sizes of the training and of the test samples of a study."""
        if self.prevalence is not None and len(sizes) > 2:
            message = f"needs two classes, and there are {len(sizes)}; remove it"
            raise SpecError(Problem("evaluation.prevalence", message))
        if self.test_samples is not None:
            shares = (1 - self.prevalence, self.prevalence) if self.prevalence else [1] * len(sizes)
            return sizes, class_sizes(self.test_samples, shares)
        kept = tuple(math.ceil(round(size * (1 - (self.holdout or 0)), 9)) for size in sizes)
        return kept, tuple(size - trained for size, trained in zip(sizes, kept, strict=True))
