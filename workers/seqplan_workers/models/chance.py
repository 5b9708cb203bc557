"""The test against chance: do a cohort's classes differ more than shuffled labels do?

Genes are scaled, and their leading components found, without the labels. Real and shuffled labels
then get the same statistics, so the test holds its level whatever the counts are like.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from seqplan_workers.arrays import Array, Floats, Labels
from seqplan_workers.models.base import Prepared
from seqplan_workers.numerics.keys import derive_key, generator

if TYPE_CHECKING:
    from seqplan_workers.models.resample.cohort import Cohort

SHUFFLES = 499
SIGNAL_LEVEL = 0.05

_LEAST_DETECTED_SHARE = 0.2  # of the smallest class: a marker of a subtype still passes
_TOP_GENES = (1, 10, 100)
_MOST_FACTORS = 20
_PRIOR_DEGREES = 8  # with which a gene's variance leans on its peers'
_GENES_PER_BAND = 200
_DIRECTIONS_AT_ONCE = 100


@dataclass(frozen=True)
class Signal:
    """The outcome of the test."""

    p: float
    least_p: float  # that any signal could have: a small cohort can be labelled in few ways

    @classmethod
    def of(cls, counts: Array, cohort: Cohort) -> Self:
        """Test the cohort's rows of `counts`. Every job gets the same answer, whatever its seed."""
        labellings = _labellings(cohort)
        logs = _log_expression(counts[np.ix_(cohort.rows, detected_genes(counts, cohort))])
        if len(labellings) == 1 or not logs.size:  # batches fix the classes, or no gene has reads
            return cls(1.0, 1.0)
        return cls(_combined_p(_statistics(logs, labellings, cohort)), 1 / len(labellings))

    def arrays(self) -> Prepared:
        return {"signal_p": np.array(self.p), "least_p": np.array(self.least_p)}


def detected_genes(counts: Array, cohort: Cohort) -> Array:
    detected = (counts >= 0.5)[cohort.rows].sum(axis=0)
    return np.flatnonzero(detected >= max(2, _LEAST_DETECTED_SHARE * min(cohort.sizes)))


def log_size_factors(counts: Floats) -> Floats:
    """Library totals with abundant genes weighed down, so that a few of them cannot set the scale.

    A median of ratios would do the same, but fails on the zeros of a shallow library.
    """
    totals = np.maximum(counts.sum(axis=1), 0.5)
    typical = (totals.mean() / totals) @ counts / len(counts)
    weights = 1 / (typical + np.quantile(typical, 0.75))
    logs = np.log(counts @ weights + 0.5 * weights.min())
    return logs - logs.mean()


def _labellings(cohort: Cohort) -> Labels:
    """The real one, then each other that the shuffles find. Renaming the classes makes no other."""
    random = generator(derive_key(0, "chance"))
    drawn = [cohort.labels, *(cohort.shuffled(random).labels for _ in range(SHUFFLES))]
    distinct = {np.unique(each, return_index=True)[1][each].tobytes(): each for each in drawn}
    return np.array(list(distinct.values()))


def _log_expression(counts: Array) -> Floats:
    values = counts.astype(np.float64)
    if values.size:
        values /= np.exp(log_size_factors(values))[:, None]
    return np.log1p(values, out=values)


def _statistics(logs: Floats, labellings: Labels, cohort: Cohort) -> Floats:
    """Labelling × statistic. Genes that move together can hide a signal, or be one."""
    bands = np.array_split(np.argsort(logs.mean(axis=0)), max(logs.shape[1] // _GENES_PER_BAND, 1))
    values = cohort.centred(logs)
    degrees = len(values) - cohort.batch_count
    plain = _Genes(values, bands, degrees)
    eigenvalues, vectors = np.linalg.eigh(plain.gram())
    factors = vectors[:, ::-1][:, : min(degrees // 8, values.shape[1] // 3, _MOST_FACTORS)]
    values -= factors @ (factors.T @ values)
    rest = _Genes(values, bands, degrees - factors.shape[1])
    # The share of the labels that ridge regression on all genes explains.
    fitted = np.maximum(eigenvalues, 0) / (eigenvalues + eigenvalues.mean() + 1e-9)
    found, step = [], _DIRECTIONS_AT_ONCE // (cohort.classes - 1)
    for start in range(0, len(labellings), step):
        members = labellings[start : start + step, :, None] == np.arange(1, cohort.classes)
        directions = _orthonormal(cohort.centred(members.astype(np.float64)).mT)
        explained = np.sum((directions @ vectors) ** 2 @ fitted, axis=1)
        beside_factors = _orthonormal(directions - directions @ factors @ factors.T)
        found.append([*plain.strengths(directions), *rest.strengths(beside_factors), explained])
    return np.hstack(found).T


class _Genes:
    """Centred values, scaled so that a gene's sum of squares and its prior's add up to one."""

    def __init__(self, values: Floats, bands: list[Array], degrees: int) -> None:
        squares = np.einsum("ij,ij->j", values, values)
        for band in bands:
            squares[band] += _PRIOR_DEGREES * np.median(squares[band]) / degrees + 1e-9
        self._values = np.divide(values, np.sqrt(squares), dtype=np.float32)

    def gram(self) -> Floats:
        return (self._values @ self._values.T).astype(np.float64)

    def strengths(self, directions: Floats) -> list[Floats]:
        """By labelling, the summed moderated F of the best few genes, and of all.

        `directions` are labelling × direction × sample, and span the differences between classes.
        """
        along = np.concatenate(directions, dtype=np.float32) @ self._values
        shares = np.square(along, out=along).reshape(*directions.shape[:2], -1).sum(axis=1)
        ratios = shares / np.maximum(1 - shares, 1e-6)
        ratios.sort(axis=1)
        return [ratios[:, -top:].sum(axis=1) for top in (*_TOP_GENES, 0)]


def _combined_p(statistics: Floats) -> float:
    """Rank labellings, the real one first, by the harmonic mean of their statistics' p-values.

    One outstanding statistic is then enough, and so are several fair ones.
    """
    ranks = (statistics[None] >= statistics[:, None] * (1 - 1e-5)).sum(axis=1)
    evidence = (1 / ranks).sum(axis=1)
    return float(np.mean(evidence >= evidence[0] - 1e-12))


def _orthonormal(rows: Floats) -> Floats:
    """Rows that span the same in each matrix. What a batch or a factor has taken stays zero."""
    squares, axes = np.linalg.eigh(rows @ rows.mT)
    return axes.mT @ rows / np.sqrt(np.maximum(squares, 1e-12))[..., None]
