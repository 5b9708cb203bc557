"""The differences between linked classes, split into their part along shared factors and the rest.

Genes move together, so a chance difference between the classes in one factor looks like thousands
of real effects. Regressing each gene on the class and on the factors takes that out.
"""

from dataclasses import dataclass

import numpy as np

from seqplan_workers.arrays import Floats, Labels
from seqplan_workers.models.pilot.expression import Expression
from seqplan_workers.models.pilot.layout import Tree
from seqplan_workers.models.resample.cohort import Cohort

_MOST_FACTORS = 20
_MOST_COMPONENTS = 80  # of the whole pilot, among which each labelling's factors are sought
_PRIOR_DEGREES = 3  # with which a gene's variance leans on its peers'


@dataclass(frozen=True)
class Contrast:
    """Each link's difference under one labelling, in the units of `Expression.values`."""

    basis: Floats  # link × sample: orthonormal, and spans the classes less their batch's mean
    directions: Floats  # link × sample: the weights that give a link's difference, at unit length
    differences: Floats  # link × gene
    variances: Floats  # by gene, within classes
    eigenvalues: Floats  # by factor
    bulk: float  # the mean of the other eigenvalues
    loadings: Floats  # factor × gene, for factors of unit variance
    shifts: Floats  # link × factor: the difference in the factor's SDs
    rest_t: Floats  # link × gene: the difference that the factors leave, over its standard error
    rest_errors: Floats  # those standard errors


class Contrasts:
    """Contrasts of one pilot under any labelling. Every labelling is treated alike."""

    def __init__(self, expression: Expression, cohort: Cohort) -> None:
        samples, genes = expression.values.shape
        self._centre = cohort.centred
        self.centred = self._centre(expression.values)
        self.degrees = samples - cohort.batch_count - (cohort.classes - 1)
        self._squares = np.einsum("ij,ij->j", self.centred, self.centred)
        self._typical = expression.typical_variances
        scaled = self.centred / np.sqrt(self._moderate(self._squares, samples - cohort.batch_count))
        self.tree = Tree.of(
            np.eye(cohort.classes)[cohort.labels].T @ scaled / np.c_[list(cohort.sizes)]
        )
        self._gram = scaled @ scaled.T
        self._rank = min(self.degrees, genes)
        eigenvalues, vectors = np.linalg.eigh(self._gram)
        self.factors = _count_factors(eigenvalues[::-1], self.degrees + 1, genes)
        leading = slice(-min(_MOST_COMPONENTS, genes), None)
        self._components = vectors[:, leading] * np.sqrt(np.maximum(eigenvalues[leading], 0))

    def of(self, labels: Labels) -> Contrast:
        design = self._centre(self.tree.paths[labels])
        links = design.shape[1]
        # With designᵀ design = L Lᵀ, the links' coefficients are L⁻ᵀ times those of the basis.
        to_links = np.linalg.inv(np.linalg.cholesky(design.T @ design + 1e-12 * np.eye(links))).T
        basis = (design @ to_links).T
        eigenvalues, scores, leak = self._residual_factors(basis)
        within_classes = np.trace(self._gram) - np.sum(basis @ self._gram * basis)
        bulk = (within_classes - eigenvalues.sum()) / (self._rank - self.factors)
        along_classes, along_factors = np.split(np.vstack([basis, scores]) @ self.centred, [links])
        within = np.maximum(self._squares - np.einsum("ij,ij->j", along_classes, along_classes), 0)
        left = np.maximum(within - np.einsum("ij,ij->j", along_factors, along_factors), 0)
        differences, leak = to_links @ along_classes, to_links @ leak
        squares = np.sum(to_links**2, axis=1, keepdims=True)
        errors = np.sqrt(
            self._moderate(left, self.degrees - self.factors)
            * (squares + np.sum(leak**2, axis=1, keepdims=True))
        )
        return Contrast(
            basis=basis,
            directions=to_links @ basis / np.sqrt(squares),
            differences=differences,
            variances=within / self.degrees,
            eigenvalues=eigenvalues,
            bulk=max(float(bulk), 1e-9),
            loadings=along_factors / np.sqrt(self.degrees),
            shifts=leak * np.sqrt(self.degrees),
            rest_t=(differences - leak @ along_factors) / errors,
            rest_errors=errors,
        )

    def _residual_factors(self, basis: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the leading eigenvalues within classes, their scores, and the classes' share."""
        if not self.factors:
            return np.empty(0), basis[:0], basis[:, :0]
        with_class = basis @ self._components
        within = self._components - basis.T @ with_class
        values, vectors = np.linalg.eigh(within.T @ within)
        values = np.maximum(values[::-1][: self.factors], 1e-9)
        vectors = vectors[:, ::-1][:, : self.factors] / np.sqrt(values)
        scores = (within @ vectors).T
        # LAPACK's signs turn on rounding, and would change every draw: make the top score positive.
        signs = np.where(scores.max(axis=1) >= -scores.min(axis=1), 1.0, -1.0)
        return values, signs[:, None] * scores, signs * (with_class @ vectors)

    def _moderate(self, squares: Floats, degrees: int) -> Floats:
        prior = self._typical * max(np.mean(squares / self._typical) / degrees, 1e-9)
        return (squares + _PRIOR_DEGREES * prior) / (degrees + _PRIOR_DEGREES)


def _count_factors(eigenvalues: Floats, degrees: int, genes: int) -> int:
    """Count the eigenvalues above the Marchenko–Pastur edge of those that follow them."""
    rank = min(degrees, genes)
    edge = (1 + np.sqrt(rank / max(degrees, genes))) ** 2
    most = min((degrees - 1) // 4, genes // 3, _MOST_FACTORS)
    for count in range(most):
        if eigenvalues[count] <= edge * eigenvalues[count + 1 : rank].mean():
            return count
    return most
