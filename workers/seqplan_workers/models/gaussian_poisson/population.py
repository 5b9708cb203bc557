"""What the scenarios of a family have in common, and what sets each apart."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from seqplan_workers.arrays import Indices


class Condition(NamedTuple):
    """How a scenario measures the family's samples."""

    noise_sd: float
    depths: tuple[float, ...]  # the ends of the range of s; empty for latent expression
    correlation: float

    def uncorrelated(self) -> "Condition":
        """The condition as it bears on non-markers."""
        return Condition(self.noise_sd, self.depths, 0.0)


class Level(NamedTuple):
    """Log expression is mean + shared · (the block's normal) + own · (the gene's normal)."""

    mean: float
    shared: float
    own: float


Levels = tuple[Level, Level]  # low and high


class Population(NamedTuple):
    """The genes: global markers, each subclass's markers, high-variance genes, then the rest."""

    genes: int
    global_markers: int
    subclasses: int
    subclass_markers: int
    high_variance_genes: int
    block_size: int
    mean0: float
    mean1: float
    sd0: float
    sd1: float

    @property
    def markers(self) -> int:
        return self.global_markers + self.subclasses * self.subclass_markers

    @property
    def first_plain_gene(self) -> int:
        return self.markers + self.high_variance_genes

    @lru_cache(maxsize=8)  # noqa: B019, a few numbers are all that it keeps alive
    def marker_table(self) -> Indices:
        """Return markers × (block, turn, turns): a marker is high in one of class 1's turns.

        A block is named by its first gene. Each set of markers starts a new block.
        """
        markers = np.arange(self.markers)
        is_global = markers < self.global_markers
        subclass = (markers - self.global_markers) // (self.subclass_markers or 1)
        first = np.where(is_global, 0, self.global_markers + subclass * self.subclass_markers)
        blocks = markers - (markers - first) % self.block_size
        turns = np.where(is_global, 1, self.subclasses)
        return np.column_stack([blocks, subclass % turns, turns])

    def levels(self, noise_sd: float, correlation: float) -> Levels:
        """A gene's own normal and the noise θ add up to one normal."""
        low, high = (
            Level(
                mean,
                sd * math.sqrt(correlation),
                math.sqrt(sd * sd * (1 - correlation) + noise_sd * noise_sd),
            )
            for mean, sd in ((self.mean0, self.sd0), (self.mean1, self.sd1))
        )
        return low, high
