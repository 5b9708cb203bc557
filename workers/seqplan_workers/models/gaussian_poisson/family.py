"""Drawing a family's scenarios from one training cohort and one test cohort."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.models.base import Draw
from seqplan_workers.models.gaussian_poisson.cohort import Cohort, sample_numbers
from seqplan_workers.models.gaussian_poisson.columns import Columns
from seqplan_workers.models.gaussian_poisson.population import Condition, Population
from seqplan_workers.models.gaussian_poisson.samples import CohortSamples, ScreenedSamples
from seqplan_workers.models.gaussian_poisson.screen import Screen

_MOST_BOUNDS = 6_000_000  # scenarios × genes that are screened together


class Plan(NamedTuple):
    """What one scenario takes from its family."""

    condition: Condition
    training: ClassSizes
    test: ClassSizes


def draw_family(
    population: Population, plans: Sequence[Plan], key: int
) -> Iterator[tuple[int, Draw]]:
    """Yield positions in `plans` with their draws, those of one condition in a row."""
    training_sizes = _largest([plan.training for plan in plans])
    test_sizes = _largest([plan.test for plan in plans])
    training = Columns(Cohort(population, key, "training", sample_numbers(training_sizes)))
    test = Columns(Cohort(population, key, "test", sample_numbers(test_sizes)))
    markers = np.arange(population.global_markers)
    order = sorted(range(len(plans)), key=plans.__getitem__)
    step = max(_MOST_BOUNDS // population.genes, 1)
    for start in range(0, len(order), step):
        together = {position: plans[position] for position in order[start : start + step]}
        conditions, sizes, _ = zip(*together.values(), strict=True)
        screen = Screen(training.cohort, conditions, sizes)
        for position, plan in together.items():
            samples = ScreenedSamples(training, training_sizes, plan.training, plan.condition)
            samples.bounds = partial(screen.bounds, plan.condition, plan.training)
            unseen = CohortSamples(test, test_sizes, plan.test, plan.condition)
            yield position, Draw(samples, unseen, markers)


def _largest(sizes: list[ClassSizes]) -> ClassSizes:
    return max(size[0] for size in sizes), max(size[1] for size in sizes)
