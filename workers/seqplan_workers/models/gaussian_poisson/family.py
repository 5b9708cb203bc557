"""Drawing a family's scenarios from one training sampler and one test sampler."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.models.base import Draw
from seqplan_workers.models.gaussian_poisson.columns import Columns
from seqplan_workers.models.gaussian_poisson.population import Condition, Population
from seqplan_workers.models.gaussian_poisson.sampler import Sampler, numbers_of
from seqplan_workers.models.gaussian_poisson.samples import MemberSamples, ScreenedSamples
from seqplan_workers.models.gaussian_poisson.screen import Screen

_MOST_BOUNDS = 6_000_000  # conditions × sizes × genes in one screen
_MOST_CONDITIONS = 128


class Member(NamedTuple):
    """What one scenario takes from its family."""

    condition: Condition
    training: ClassSizes
    test: ClassSizes


def draw_family(
    population: Population, members: Sequence[Member], key: int
) -> Iterator[tuple[int, Draw]]:
    """Yield positions in `members` with their draws, those of one condition in a row."""
    training_sizes = _largest([member.training for member in members])
    test_sizes = _largest([member.test for member in members])
    training = Columns(Sampler(population, key, "training", numbers_of(training_sizes)))
    test = Columns(Sampler(population, key, "test", numbers_of(test_sizes)))
    markers = np.arange(population.global_markers)
    for together in _screened_together(members, population.genes):
        conditions, sizes, _ = zip(*together.values(), strict=True)
        screen = Screen(training.sampler, conditions, sizes)
        for position, member in together.items():
            samples = ScreenedSamples(
                training, training_sizes, member.training, member.condition, screen
            )
            unseen = MemberSamples(test, test_sizes, member.test, member.condition)
            yield position, Draw(samples, unseen, markers)


def _screened_together(members: Sequence[Member], genes: int) -> Iterator[dict[int, Member]]:
    """Divide the members, by position, into sets whose bounds fit in memory."""
    together: dict[int, Member] = {}
    conditions, sizes = set(), set()
    for position, member in sorted(enumerate(members), key=itemgetter(1)):
        conditions.add(member.condition)
        sizes.add(member.training)
        bounds = len(conditions) * len(sizes) * genes
        if together and (bounds > _MOST_BOUNDS or len(conditions) > _MOST_CONDITIONS):
            yield together
            together, conditions, sizes = {}, {member.condition}, {member.training}
        together[position] = member
    yield together


def _largest(sizes: list[ClassSizes]) -> ClassSizes:
    return max(size[0] for size in sizes), max(size[1] for size in sizes)
