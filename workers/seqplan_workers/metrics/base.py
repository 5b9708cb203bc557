"""What a metric is. All that tables, advice and reports know of one is declared here."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from seqplan_workers.arrays import Floats
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.metrics.predictions import Predictions

# "pooled" weighs each class by its share of the test samples, and "all" weighs them alike.
RestsOn = Literal["all", "pooled", "positives", "negatives", "worst"]


@dataclass(frozen=True)
class Metric:
    """One number that says how well a pipeline did on test samples of so many classes."""

    name: str  # as written in a spec
    title: str  # as shown in figures and reports
    help: str
    compute: Callable[[Predictions], float]  # NaN where it is undefined
    higher_is_better: bool = True
    needs_probabilities: bool = False
    needs_calibration: bool = False  # it reads their values, and not only their order
    needs_two_classes: bool = False
    bounds: tuple[float, float] = (0.0, 1.0)
    is_share: bool = False  # it reads best as a percentage
    rests_on: RestsOn = "all"
    counts_mistakes: bool = False  # it is an error rate over all classes, or one minus that
    chance: float | None = None  # what guessing scores, if that is the same for any test samples
    # From the test samples' class shares, and the same probabilities given to all of them.
    constant_score: Callable[[Sequence[float], Sequence[float]], float] | None = None
    # Of one replicate's value, from the values and the test samples in each class.
    variance: Callable[[Floats, ClassSizes], Floats] | None = None
    follows_prevalence: bool = False  # unequal classes can make a poor classifier look good
    partner: str | None = None  # it can be bought at this metric's cost, so the two go together
    undefined_when: str = "the predictions give it no value"

    @property
    def sign(self) -> int:
        """Times this, lower is better."""
        return -1 if self.higher_is_better else 1

    @property
    def target_above(self) -> float:
        """A target must ask for more than guessing gives."""
        return (self.chance or 0.0) if self.higher_is_better else 0.0

    def baseline(self, training: ClassSizes, test: ClassSizes) -> float:
        """Score a classifier that gives every sample the classes' shares of the training samples.

        It always names the largest class. If training is balanced, the test samples say which.
        """
        if self.constant_score is None:
            return math.nan if self.chance is None else self.chance
        known = test if len(set(training)) == 1 else training
        shares, given = ([size / sum(sizes) for size in sizes] for sizes in (test, known))
        return self.constant_score(shares, given)
