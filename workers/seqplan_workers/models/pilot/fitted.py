"""A fitted pilot, as it is stored with the job."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.models.base import Prepared
from seqplan_workers.numerics.draws import normals, uniforms
from seqplan_workers.numerics.elementary import exps, logs
from seqplan_workers.numerics.keys import derive_key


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
    z: Floats  # of the class difference that the factors leave
    units: Floats  # the difference that one unit of z stands for
    precisions: Floats  # the z that a difference of one biological SD would show
    depth_scores: Floats  # the pilot's log library sizes, standardised
    sigma_table: Floats
    log_mean_table: Floats  # `Counting.log_mean`
    positive_share: Array  # of the pilot's samples
    class_steps: Array  # by how many places class 1's σ lies above, and class 0's below, the gene's
    donor_correlation: Array  # of two samples of one donor


@dataclass(frozen=True)
class Worlds(_Stored):
    """Truths that could have given the pilot, equally likely, one to a row."""

    world_keys: Indices
    shares: Floats  # see `Priors`
    effect_sds: Floats
    widths: Floats
    shifts: Floats
    powers: Floats  # of the effects' sizes: above 1 they gather in fewer genes
    scales: Floats  # of all effects; zero where there is no signal
    kappas: Floats  # a sample carries (label + κ × a standard normal) times the effects

    def take(self, rows: Indices) -> Self:
        return type(self)(*(array[rows] for array in self.arrays().values()))

    def has_signal(self, world: int) -> bool:
        return bool(self.scales[world])

    def effects(self, world: int, genes: Genes) -> Floats:
        """Draw each gene's difference in level from its posterior, alike on any CPU."""
        key, width = int(self.world_keys[world]), self.widths[world]
        shares = np.array([1 - self.shares[world].sum(), *self.shares[world]])
        signals = np.square(np.append(0, self.effect_sds[world])[:, None] * genes.precisions)
        variances = width * width + signals
        exponents = -np.square(genes.z) / (2 * variances)
        masses = shares[:, None] * exps(exponents - exponents[2]) / np.sqrt(variances)
        one, places = np.arange(1), np.arange(len(genes.z))
        pick = uniforms(derive_key(key, "kind"), one, places)[0] * (
            masses[0] + masses[1] + masses[2]
        )
        kinds = (pick > masses[0]).astype(np.int64) + (pick > masses[0] + masses[1])
        kept = signals[kinds, places] / variances[kinds, places]
        noise = np.sqrt(kept) * width * normals(derive_key(key, "size"), one, places)[0]
        effects = (kept * genes.z + noise) * genes.units
        for shift, loadings in zip(self.shifts[world], genes.loadings, strict=True):
            effects += shift * loadings * genes.spreads
        sizes = np.maximum(np.abs(effects) / genes.spreads, 1e-9)
        return effects * exps((self.powers[world] - 1) * logs(sizes)) * self.scales[world]
