"""What a classifier is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from seqplan_workers.arrays import FLOAT_BYTES, Floats, Indices, Labels
from seqplan_workers.numerics.leaders import leaders
from seqplan_workers.settings import Part


@dataclass(slots=True)
class Training:
    """What a classifier learns from.

    `values`, like the new samples later, is samples × chosen genes in Fortran order, scaled if
    the classifier asks for that. One that needs whole counts gets raw counts of all genes
    instead, in either order, and scores only `genes`.
    """

    values: Floats
    labels: Labels
    balanced: bool  # weigh the classes equally, whatever their sizes
    key: int  # for any randomness
    genes: Indices
    groups: Indices | None = None  # samples of one group stay together in any inner split

    @property
    def classes(self) -> int:
        return len(np.bincount(self.labels, minlength=2))


class Predictor(ABC):
    """A fitted classifier. A sample's result depends on no other new sample."""

    fallbacks: tuple[str, ...] = ()  # what was done instead of the usual method, in a few words

    @abstractmethod
    def probabilities(self, values: Floats) -> Floats:
        """Return sample × class."""

    def classes(self, values: Floats) -> Labels:
        """Return the most probable class, the first on a tie. Override it to do that for less."""
        return leaders(self.probabilities(values))

    def log_odds(self, values: Floats) -> Floats:
        """Return samples × the later classes' log odds against class 0, finite even if certain."""
        padded = 0.001 + 0.998 * self.probabilities(values)
        return np.log(padded[:, 1:] / padded[:, :1])

    def unscaled_log_odds(self, values: Floats) -> Floats:
        """Return the log odds times any one positive number. Override it if that costs less."""
        return self.log_odds(values)

    def linear_form(self) -> tuple[Floats, Floats] | None:
        """Return the slopes and intercepts of `log_odds`, if it has any, for a model file."""
        return None


class Classifier(Part):
    """A classifier's settings."""

    needs_scaling: ClassVar[bool] = False
    needs_whole_counts: ClassVar[bool] = False

    recalibrate: bool = False
    """Whether samples held out in turn set the boundary and the probabilities. It evens out
    sensitivity and specificity when a class is rare, for five more fits."""

    @property
    def needs_tuning(self) -> bool:
        """Whether its settings hold a choice that only `tuning: cv` can make."""
        return False

    @property
    def two_class_setting(self) -> str | None:
        """Name a setting that is given, and has a meaning only for two classes."""
        return None

    def fewest_samples(self) -> int:
        """The least number of training samples, over all classes, that a fit needs."""
        return 2

    def kept_bytes(self, samples: int, genes: int, classes: int) -> int:
        """The most memory that a fit holds on to, besides the training values."""
        return 8 * classes * FLOAT_BYTES * (samples + genes)

    def working_bytes(self, samples: int, genes: int, classes: int) -> int:
        """The most that fitting or tuning takes besides: a copy, and a few square matrices."""
        by_class = 50 * (classes - 1) * genes  # a path of penalties has slopes for each step
        return FLOAT_BYTES * (samples * genes + 4 * min(samples, genes) ** 2 + by_class)

    @abstractmethod
    def fit(self, training: Training) -> Predictor:
        """Learn from the training samples, or raise FitError."""

    def candidates(self, training: Training) -> Sequence[Self]:
        """The settings that `tuning: cv` tries, simplest first: the first of the best wins."""
        return [self]

    def try_grid(self, grid: Sequence[Self], fold: Training, held_out: Floats) -> list[Labels]:
        """Classify one fold's held-out samples with each candidate. Override to share work."""
        return [candidate.fit(fold).classes(held_out) for candidate in grid]

    def losses(
        self, grid: Sequence[Self], fold: Training, held_out: Floats, truth: Labels
    ) -> Floats:
        """Return what tuning minimises, as candidates × held-out samples: 1 for a wrong class."""
        return np.not_equal(self.try_grid(grid, fold, held_out), truth).astype(np.float64)
