"""Sequencing samples from one of the fitted worlds.

Of K classes, a sample's address is K times its number within its class, plus its class. A smaller
study is then part of a larger one, and every depth sequences the same expression.
"""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Self

import numpy as np

from seqplan_workers.arrays import Floats, Indices, as_labels
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.models.pilot.counting import look_up
from seqplan_workers.models.pilot.fitted import Genes, Worlds
from seqplan_workers.models.resample.cohort import Cohort
from seqplan_workers.numerics.draws import normals, poissons, uniforms
from seqplan_workers.numerics.elementary import exp, exps
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.numerics.products import add_products, product
from seqplan_workers.numerics.wide import use_widest_vectors
from seqplan_workers.samples import ALL_ROWS, Pool, Samples, rows_of, sample_numbers

MOST_LIBRARY_SPREAD = 2.0
_MOST_HELD_CELLS = 2**25  # larger matrices are drawn again whenever they are asked for
_CELLS_AT_ONCE = 2**16


def library_spread(cohort: Cohort) -> float:
    """Return the SD of the logs of the pilot's library sizes, to two decimals."""
    spread = np.log(np.maximum(cohort.library_sizes, 1)).std()
    return round(min(float(spread), MOST_LIBRARY_SPREAD), 2)


@dataclass(frozen=True)
class Donors:
    """How a study's samples come from donors."""

    per_class: int = 1  # the samples of one class that a donor gives
    paired: bool = False  # whether a donor gives every class

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        """Follow the pilot's usual donor."""
        given = cohort.donor_classes
        return cls(round(float(np.median(given[given > 0]))), cohort.paired)

    def number(self, addresses: Indices, classes: int) -> Indices:
        within_class = addresses // classes // self.per_class
        return within_class if self.paired else classes * within_class + addresses % classes

    def count(self, sizes: ClassSizes) -> int:
        by_class = [-(-size // self.per_class) for size in sizes]
        return max(by_class) if self.paired else sum(by_class)


class World:
    """One replicate's truth, on the scale of log expression."""

    def __init__(self, genes: Genes, worlds: Worlds, quantile: float) -> None:
        world = int(quantile * len(worlds.world_keys))
        axes, positions = worlds.axes(world, genes), worlds.positions[world]
        steps = genes.class_steps[:, None] * worlds.has_signal(world)
        sigmas = np.clip(genes.sigmas + steps, 0, len(genes.sigma_table) - 1)
        levels = genes.levels + product(
            positions - product(genes.class_shares[None], positions), axes
        )
        self.means = look_up(genes.log_mean_table, sigmas, levels)  # class × gene
        # An axis is laid through the middle of its link, since counting bends the scale.
        middles = levels[genes.links].mean(axis=1)
        starts, ends = (
            look_up(genes.log_mean_table, sigmas[classes], middles + side * axes)
            for classes, side in zip(genes.links.T, (-0.5, 0.5), strict=True)
        )
        self.strayings = worlds.kappas[world] * (ends - starts)  # axis × gene
        self.sds = genes.sigma_table[sigmas]  # class × gene
        self.ceilings, self.depth_scores = np.array(genes.ceilings), genes.depth_scores
        self.loadings = np.array(genes.loadings, order="C")
        self.own = np.sqrt(1 - sum(np.square(self.loadings), np.zeros(len(genes.levels))))
        self.donor_correlation = float(genes.donor_correlation)


class Tissue:
    """Samples before sequencing: each gene's share of each sample's RNA."""

    def __init__(self, world: World, sizes: ClassSizes, donors: Donors, key: int) -> None:
        self.addresses = sample_numbers(sizes)
        self.genes = len(world.own)
        self.key = key
        self.held = len(self.addresses) * self.genes <= _MOST_HELD_CELLS
        self.world, self._donors = world, donors

    def shares(self, rows: Indices) -> Floats:
        return (
            rows_of(self._all_shares, rows) if self.held else self._shares_of(self.addresses[rows])
        )

    def pieces(self, count: int) -> list[slice]:
        """Cut rows into pieces that stay in the CPU's cache."""
        step = max(_CELLS_AT_ONCE // self.genes, 1)
        return [slice(start, start + step) for start in range(0, count, step)]

    @cached_property
    def _all_shares(self) -> Floats:
        return self._shares_of(self.addresses)

    def _shares_of(self, addresses: Indices) -> Floats:
        world, classes = self.world, addresses % len(self.world.means)
        strays = normals(derive_key(self.key, "purity"), addresses, np.arange(len(world.strayings)))
        factors = self._variation("factors", addresses, len(world.loadings))
        shares = np.empty((len(addresses), self.genes))
        for piece in self.pieces(len(shares)):
            values = self._variation("genes", addresses[piece], self.genes)
            values *= world.own
            add_products(values, factors[piece], world.loadings)
            _place(values, classes[piece], world.means, world.sds)
            add_products(values, strays[piece], world.strayings)
            _express(values, world.ceilings, shares[piece])
        return shares

    def _variation(self, name: str, addresses: Indices, count: int) -> Floats:
        """Standard normals, of which a donor's samples share a part."""
        values = normals(derive_key(self.key, name), addresses, np.arange(count))
        if self._donors == Donors():
            return values
        donors = self._donors.number(addresses, len(self.world.means))
        share = self.world.donor_correlation
        shared = normals(derive_key(self.key, name, "donor"), donors, np.arange(count))
        return np.sqrt(1 - share) * values + np.sqrt(share) * shared


class Libraries:
    """A tissue's samples, sequenced to depths of the given mean and spread."""

    def __init__(self, tissue: Tissue, reads: float, spread: float) -> None:
        self.tissue = tissue
        sizes = exps(spread * tissue.world.depth_scores)
        picks = uniforms(derive_key(tissue.key, "depth"), tissue.addresses, np.arange(1))
        self._depths = sizes[(picks * len(sizes)).astype(int)] * (reads / fmean(sizes))

    def counts(self, rows: Indices) -> Floats:
        if not self.tissue.held:
            return self._draw(rows)
        return rows_of(self.pool.matrix, rows)

    @cached_property
    def pool(self) -> Pool:
        return Pool(self._draw(np.arange(len(self._depths))))

    def _draw(self, rows: Indices) -> Floats:
        tissue = self.tissue
        key, genes = derive_key(tissue.key, "reads"), np.arange(tissue.genes)
        return poissons(key, tissue.addresses[rows], genes, tissue.shares(rows), self._depths[rows])


class SimulatedSamples(Samples):
    """The first libraries of each class."""

    def __init__(
        self, libraries: Libraries, sizes: ClassSizes, donors: Donors | None = None
    ) -> None:
        addresses = sample_numbers(sizes)
        self.labels = as_labels(addresses % len(sizes))
        self.genes = libraries.tissue.genes
        self.groups = None if donors is None else donors.number(addresses, len(sizes))
        self._libraries = libraries
        self._rows = np.searchsorted(libraries.tissue.addresses, addresses)

    def values(self, genes: Indices | None = None, rows: slice = ALL_ROWS) -> Floats:
        wanted = self._rows[rows]
        if genes is None:
            return self._libraries.counts(wanted)
        values = np.empty((len(wanted), len(genes)))
        for piece in self._libraries.tissue.pieces(len(wanted)):
            values[piece] = self._libraries.counts(wanted[piece])[:, genes]
        return values

    def pooled(self) -> tuple[Pool, Indices] | None:
        return (self._libraries.pool, self._rows) if self._libraries.tissue.held else None


@kernel
def _place(values: Floats, classes: Indices, means: Floats, sds: Floats) -> None:
    """Give standard normals the means and SDs of their sample's class."""
    for sample in range(len(values)):
        row, mean, sd = values[sample], means[classes[sample]], sds[classes[sample]]
        for gene in range(len(row)):
            row[gene] = mean[gene] + sd[gene] * row[gene]


@kernel
def _express(values: Floats, ceilings: Floats, shares: Floats) -> None:
    """Turn log expression, which is overwritten, into shares of the sample."""
    use_widest_vectors()
    for sample in range(len(values)):
        logs, row = values[sample], shares[sample]
        for gene in range(len(row)):
            logs[gene] = exp(min(logs[gene], ceilings[gene]))
        scale = 1.0 / _total(logs)
        for gene in range(len(row)):
            row[gene] = logs[gene] * scale


@inlined
def _total(values: Floats) -> float:
    """Four sums run side by side, so that none waits for its last addition."""
    a = b = c = d = 0.0
    whole = len(values) // 4 * 4
    for i in range(0, whole, 4):
        a, b, c, d = a + values[i], b + values[i + 1], c + values[i + 2], d + values[i + 3]
    for i in range(whole, len(values)):
        a += values[i]
    return (a + b) + (c + d)
