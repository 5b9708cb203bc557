"""A fitted pilot, as it is stored with the job."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.models.base import Prepared
from seqplan_workers.numerics.draws import normals, uniforms
from seqplan_workers.numerics.elementary import exps, logs
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.numerics.products import product


@dataclass(frozen=True)
class _Stored:
    @classmethod
    def read(cls, prepared: Prepared) -> Self:
        return cls(*(np.asarray(prepared[field.name]) for field in fields(cls)))

    def arrays(self) -> dict[str, Array]:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}


@dataclass(frozen=True)
class Genes(_Stored):
    """What the pilot says of each gene that it detected, on the scale of log(1 + count)."""

    gene_ids: Indices
    levels: Floats
    ceilings: Floats  # of log expression: a log-normal tail would let one gene swamp a library
    sigmas: Indices  # the biological SD of log expression, as a place in `sigma_table`
    variances: Floats  # within classes
    spreads: Floats  # the biological part of those, as an SD
    loadings: Floats  # factor × gene, as shares of the biological SD
    links: Indices  # see `Tree`
    z: Floats  # link × gene: of the difference that the factors leave
    units: Floats  # the difference that one unit of z stands for
    precisions: Floats  # the z that a difference of one biological SD would show
    depth_scores: Floats  # the pilot's log library sizes, standardised
    sigma_table: Floats
    log_mean_table: Floats  # `Counting.log_mean`
    class_shares: Floats  # of the pilot's samples
    class_steps: Indices  # by how many places each class's σ lies above the gene's
    donor_correlation: Array  # of two samples of one donor


@dataclass(frozen=True)
class Worlds(_Stored):
    """Truths that could have given the pilot, equally likely, one to a row.

    They run from the hardest to the easiest, so a few that are evenly spaced stand for them all.
    """

    world_keys: Indices  # × link, as are the next four
    shares: Floats  # see `Priors`
    effect_sds: Floats
    widths: Floats
    shifts: Floats
    powers: Floats  # of the effects' sizes: above 1 they gather in fewer genes
    mixings: Floats  # × axis × link: from the links' effects to axes that are alike and unrelated
    scales: Floats  # of all effects; zero where there is no signal
    positions: Floats  # × class × axis
    kappas: Floats  # the SD by which a sample strays from its class's position, on every axis

    def take(self, rows: Indices) -> Self:
        return type(self)(*(array[rows] for array in self.arrays().values()))

    def has_signal(self, world: int) -> bool:
        return bool(self.scales[world])

    def axes(self, world: int, genes: Genes) -> Floats:
        """Axis × gene: the difference in level between classes that are one unit apart."""
        return product(self.mixings[world] * self.scales[world], self.effects(world, genes))

    def effects(self, world: int, genes: Genes) -> Floats:
        """Link × gene: draw each difference in level from its posterior, alike on any CPU."""
        return np.array([self._effects((world, link), genes) for link in range(len(genes.links))])

    def _effects(self, place: tuple[int, int], genes: Genes) -> Floats:
        world, link = place
        key, width, z = int(self.world_keys[place]), self.widths[place], genes.z[link]
        shares = np.array([1 - self.shares[place].sum(), *self.shares[place]])
        signals = np.square(np.append(0, self.effect_sds[place])[:, None] * genes.precisions[link])
        variances = width * width + signals
        exponents = -np.square(z) / (2 * variances)
        masses = shares[:, None] * exps(exponents - exponents[2]) / np.sqrt(variances)
        one, places = np.arange(1), np.arange(len(z))
        pick = uniforms(derive_key(key, "kind"), one, places)[0] * (
            masses[0] + masses[1] + masses[2]
        )
        kinds = (pick > masses[0]).astype(np.int64) + (pick > masses[0] + masses[1])
        kept = signals[kinds, places] / variances[kinds, places]
        noise = np.sqrt(kept) * width * normals(derive_key(key, "size"), one, places)[0]
        effects = (kept * z + noise) * genes.units[link]
        for shift, loadings in zip(self.shifts[place], genes.loadings, strict=True):
            effects += shift * loadings * genes.spreads
        sizes = np.maximum(np.abs(effects) / genes.spreads, 1e-9)
        return effects * exps((self.powers[world] - 1) * logs(sizes))
