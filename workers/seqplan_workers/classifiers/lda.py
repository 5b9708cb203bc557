"""Linear discriminant analysis."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from seqplan_workers.arrays import Floats, Labels, Mask
from seqplan_workers.classifiers.base import Classifier, Training
from seqplan_workers.classifiers.distances import by_gene, squared_norms
from seqplan_workers.classifiers.linear_algebra import solve_positive
from seqplan_workers.classifiers.odds import Hyperplane, prior_log_odds
from seqplan_workers.compiled import inlined, kernel

_SHRINKAGES = (1.0, 0.9, 0.7, 0.5, 0.3, 0.1, 0.01)
_LEAST_SHRINKAGE = 1e-3  # Ledoit and Wolf's estimate is 0 for a handful of samples
_NO_VARIANCE = 1e-20  # of a scaled gene, so that only rounding is left


class Lda(Classifier):
    """Linear discriminant analysis: a flat boundary, from the class means and a pooled covariance.

    When the covariance is singular, as it is with more genes than samples, it is shrunk by
    Ledoit and Wolf's rule.
    """

    name = "lda"
    title = "LDA"
    citation = (
        "Fisher RA (1936). The use of multiple measurements in taxonomic problems. "
        "Annals of Eugenics 7:179-188."
    )
    needs_scaling = True

    shrinkage: Annotated[float, Field(ge=0, le=1)] | Literal["auto"] | None = None
    """How far to pull the covariance towards independent genes of equal variance, from 0 to 1.
    `auto` estimates it, and is the better choice with fewer than about three samples a gene. Left
    out, it is 0, or chosen by `tuning: cv`. A singular covariance is always shrunk."""

    def fewest_samples(self) -> int:
        return 3

    def fit(self, training: Training) -> Hyperplane:
        return _Scatter(training).boundary(self.shrinkage or 0.0)

    def candidates(self, training: Training) -> Sequence[Self]:
        if self.shrinkage is not None:
            return [self]
        return [self.model_copy(update={"shrinkage": value}) for value in _SHRINKAGES]

    def try_grid(self, grid: Sequence[Self], fold: Training, held_out: Floats) -> list[Labels]:
        scatter = _Scatter(fold)
        return [scatter.boundary(each.shrinkage or 0.0).classes(held_out) for each in grid]


class _Scatter:
    """The class means, and the spread around them, of the genes that vary."""

    def __init__(self, training: Training) -> None:
        self.prior = prior_log_odds(training.labels, training.balanced)
        residuals, self.middle, self.difference, self.varies = _centre(
            by_gene(training.values), training.labels, len(self.prior) + 1
        )
        self.residuals = residuals  # varying genes × samples
        self.genes, self.samples = residuals.shape
        self.wide = self.genes > self.samples - len(self.prior) - 1

    @cached_property
    def products(self) -> Floats:
        """The covariance or, if that is larger, the samples' products: the same eigenvalues."""
        side = self.residuals.T if self.wide else self.residuals
        return side @ side.T / self.samples

    def boundary(self, shrinkage: float | Literal["auto"]) -> Hyperplane:
        fallbacks: tuple[str, ...] = ()
        direction = None if shrinkage == "auto" else self._direction(shrinkage)
        if direction is None:
            fallbacks = () if shrinkage == "auto" else ("LDA shrank a singular covariance",)
            direction = self._direction(max(self._ledoit_wolf(), _LEAST_SHRINKAGE))
        if direction is None:  # nothing varies within a class, so go by the nearer mean
            direction = self.difference
        slopes = np.zeros((len(self.varies), len(self.prior)))
        slopes[self.varies] = direction
        return Hyperplane(slopes, self.prior - np.vecdot(direction.T, self.middle.T), fallbacks)

    def _direction(self, shrinkage: float) -> Floats | None:
        """Solve ((1 - s) S + s v I) w = difference, for the mean variance v, unless singular."""
        if self.genes == 0 or (self.wide and shrinkage == 0):
            return None
        if shrinkage == 0:
            return solve_positive(self.products, self.difference)
        ridge = shrinkage * np.trace(self.products) / self.genes
        if ridge < _NO_VARIANCE:
            return None
        shrunk = (1 - shrinkage) * self.products + ridge * np.eye(len(self.products))
        if not self.wide:
            return solve_positive(shrunk, self.difference)
        # Woodbury's identity, which leaves a system of the size of the samples.
        dual = solve_positive(shrunk, self.residuals.T @ self.difference)
        if dual is None:
            return None
        return (self.difference - self.residuals @ dual * ((1 - shrinkage) / self.samples)) / ridge

    def _ledoit_wolf(self) -> float:
        """Ledoit and Wolf (2004), J Multivar Anal 88:365, lemmas 3.2 to 3.4."""
        total = np.vdot(self.products, self.products)
        spread = total - np.trace(self.products) ** 2 / max(self.genes, 1)
        noise = (np.mean(squared_norms(self.residuals.T) ** 2) - total) / self.samples
        return float(noise / spread) if 0 <= noise < spread else float(noise > 0)


@kernel
def _centre(values: Floats, labels: Labels, classes: int) -> tuple[Floats, Floats, Floats, Mask]:
    """Return the varying genes' residuals, each later class's midpoint with class 0 and its
    difference from it, and which genes they are."""
    genes, samples = values.shape
    residuals = np.empty((genes, samples))
    middle, difference = np.empty((genes, classes - 1)), np.empty((genes, classes - 1))
    varies, sizes, means = np.zeros(genes, np.bool_), np.zeros(classes), np.empty(classes)
    for label in labels:
        sizes[label] += 1
    kept = 0
    for gene in range(genes):
        if not _find_means(means, values[gene], labels, sizes):
            continue
        widest = 0.0
        for later in range(classes - 1):
            middle[kept, later] = (means[0] + means[later + 1]) / 2
            difference[kept, later] = means[later + 1] - means[0]
            widest = max(widest, difference[kept, later] ** 2)
        spread = False
        for sample in range(samples):
            residual = values[gene, sample] - means[np.uint8(labels[sample])]
            residuals[kept, sample] = residual
            spread |= residual * residual > _NO_VARIANCE * widest
        if not spread:
            residuals[kept] = 0.0
        varies[gene] = True
        kept += 1
    return residuals[:kept], middle[:kept], difference[:kept], varies


@inlined
def _find_means(means: Floats, values: Floats, labels: Labels, sizes: Floats) -> bool:
    """Fill in one gene's class means, and return whether it varies."""
    means[:], origin, varies = 0.0, values[0], False
    for sample in range(len(values)):
        offset = values[sample] - origin  # so that a constant gene gives exactly zero
        means[np.uint8(labels[sample])] += offset
        varies |= offset != 0
    for label in range(len(means)):
        means[label] = origin + means[label] / sizes[label]
    return varies
