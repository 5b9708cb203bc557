"""Sequencing samples from one of the fitted worlds.

A sample's address is twice its number within its class, plus its class. A smaller study is then
part of a larger one, and every depth sequences the same expression.
"""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Self

import numpy as np

from seqplan_workers.arrays import Floats, Indices, as_labels
from seqplan_workers.compiled import kernel
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.models.pilot.counting import look_up
from seqplan_workers.models.pilot.fitted import Genes, Worlds
from seqplan_workers.models.resample.cohort import Cohort
from seqplan_workers.numerics.draws import normals, poissons, uniforms
from seqplan_workers.numerics.elementary import exp, exps
from seqplan_workers.numerics.keys import derive_key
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
    paired: bool = False  # whether a donor gives both classes

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        """Follow the pilot's usual donor."""
        given = cohort.donor_classes
        return cls(round(float(np.median(given[given > 0]))), cohort.paired)

    def number(self, addresses: Indices) -> Indices:
        within_class = addresses // 2 // self.per_class
        return within_class if self.paired else 2 * within_class + addresses % 2

    def count(self, sizes: ClassSizes) -> int:
        by_class = [-(-size // self.per_class) for size in sizes]
        return max(by_class) if self.paired else sum(by_class)


class World:
    """One replicate's truth, on the scale of log expression."""

    def __init__(self, genes: Genes, worlds: Worlds, key: int) -> None:
        pick = uniforms(derive_key(key, "world"), np.arange(1), np.arange(1)).item()
        world = int(pick * len(worlds.world_keys))
        effects = worlds.effects(world, genes)
        steps = genes.class_steps * worlds.has_signal(world) * np.array([[-1], [1]])
        sigmas = np.clip(genes.sigmas + steps, 0, len(genes.sigma_table) - 1)
        levels = genes.levels + (np.array([[0], [1]]) - genes.positive_share) * effects
        self.kappa = worlds.kappas[world]
        self.means = look_up(genes.log_mean_table, sigmas, levels)  # class × gene
        self.sds = genes.sigma_table[sigmas]  # class × gene
        self.ceilings, self.depth_scores = np.array(genes.ceilings), genes.depth_scores
        self.loadings = np.array(genes.loadings, order="C")
        self.own = np.sqrt(1 - sum(np.square(self.loadings), np.zeros(len(effects))))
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
        return self._all_shares[rows] if self.held else self._draw(self.addresses[rows])

    def pieces(self, count: int) -> list[slice]:
        """Cut rows into pieces that stay in the CPU's cache."""
        step = max(_CELLS_AT_ONCE // self.genes, 1)
        return [slice(start, start + step) for start in range(0, count, step)]

    @cached_property
    def _all_shares(self) -> Floats:
        shares = np.empty((len(self.addresses), self.genes))
        for piece in self.pieces(len(shares)):
            shares[piece] = self._draw(self.addresses[piece])
        return shares

    def _draw(self, addresses: Indices) -> Floats:
        world, classes = self.world, addresses % 2
        purity = normals(derive_key(self.key, "purity"), addresses, np.arange(1))[:, 0]
        factors = self._variation("factors", addresses, len(world.loadings))
        values = self._variation("genes", addresses, self.genes)
        _correlate(values, factors, world.loadings, world.own)
        signals = classes + world.kappa * purity
        _express(values, signals, classes, world.means, world.sds, world.ceilings)
        return values

    def _variation(self, name: str, addresses: Indices, count: int) -> Floats:
        """Standard normals, of which a donor's samples share a part."""
        values = normals(derive_key(self.key, name), addresses, np.arange(count))
        if self._donors == Donors():
            return values
        donors, share = self._donors.number(addresses), self.world.donor_correlation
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
        counts = np.empty((len(rows), tissue.genes))
        for piece in tissue.pieces(len(rows)):
            means = tissue.shares(rows[piece]) * self._depths[rows[piece]]
            counts[piece] = poissons(key, tissue.addresses[rows[piece]], genes, means)
        return counts


class SimulatedSamples(Samples):
    """The first libraries of each class."""

    def __init__(
        self, libraries: Libraries, sizes: ClassSizes, donors: Donors | None = None
    ) -> None:
        addresses = sample_numbers(sizes)
        self.labels = as_labels(addresses % 2)
        self.genes = libraries.tissue.genes
        self.groups = None if donors is None else donors.number(addresses)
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
def _correlate(values: Floats, factors: Floats, loadings: Floats, own: Floats) -> None:
    """Make each value own × value + factors · loadings. Unlike BLAS, any CPU rounds it alike."""
    for sample in range(len(values)):
        row = values[sample]
        for gene in range(len(row)):
            row[gene] *= own[gene]
        for factor in range(len(loadings)):
            score, loading = factors[sample, factor], loadings[factor]
            for gene in range(len(row)):
                row[gene] += score * loading[gene]


@kernel
def _express(
    values: Floats, signals: Floats, classes: Indices, means: Floats, sds: Floats, ceilings: Floats
) -> None:
    """Turn normals into shares of the sample: exp(μ₀ + signal × (μ₁ - μ₀) + σ × normal)."""
    for sample in range(len(values)):
        row, sd, signal = values[sample], sds[classes[sample]], signals[sample]
        for gene in range(len(row)):
            mean = means[0, gene] + signal * (means[1, gene] - means[0, gene])
            row[gene] = exp(min(mean + sd[gene] * row[gene], ceilings[gene]))
        total = 0.0
        for gene in range(len(row)):
            total += row[gene]
        for gene in range(len(row)):
            row[gene] *= 1.0 / total
