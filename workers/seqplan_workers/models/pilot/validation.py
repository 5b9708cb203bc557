"""What the pilot itself shows: the default pipelines, cross-validated on it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Labels
from seqplan_workers.classifiers.ridge import Ridge
from seqplan_workers.models.resample.cohort import Cohort
from seqplan_workers.models.resample.splits import matched_split, stratified_split
from seqplan_workers.samples import HeldSamples, Pool, TransformedSamples
from seqplan_workers.selections.expressed import Expressed, expressed
from seqplan_workers.selections.moderated_t import ModeratedT
from seqplan_workers.transforms.log_cpm import LogCpm

PANEL = 10

_HOLDOUT = 0.15
_FEWEST_SPLITS, _MOST_SPLITS = 12, 60
_SAMPLES_OVER_SPLITS = 2400
_LEAST_Z, _MOST_Z = -0.25, 4.0
_SAMPLES_TO_COUNT = 150  # in a pilot of this size, counted errors weigh as much as the scores' gap
_SPECTRUM_SAMPLES = 40
_TISSUE_DIMENSIONS = 70, 500  # the most that a short and a long table of real tissue would show


@dataclass(frozen=True)
class Validation:
    """A z is -Φ⁻¹ of a balanced error."""

    z: float  # of all expressed genes
    panel_z: float
    error: float  # of all expressed genes, as counted
    samples: float  # the size of a balanced pilot of independent samples that tells as much
    training: tuple[int, int]  # the class sizes that it was trained on
    independence: float  # of the genes: 0 as in tissues, 1 where a few factors are all they share

    @classmethod
    def of(cls, counts: Floats, cohort: Cohort, random: np.random.Generator) -> Self:
        """`counts` are the cohort's own rows."""
        values, labels = log_cpm(counts), cohort.labels
        split = stratified_split if cohort.batches is None else matched_split
        turns = np.clip(_SAMPLES_OVER_SPLITS // len(labels), _FEWEST_SPLITS, _MOST_SPLITS)
        splits = [split(cohort, _HOLDOUT, random) for _ in range(turns)]
        counted, logged = Pool(counts), Pool(values)

        def part(rows: Indices) -> HeldSamples:
            return TransformedSamples(logged, HeldSamples(counted, labels[rows], None, rows), rows)

        scores = np.hstack([held_out_scores(part(rows), values[test]) for rows, test in splits])
        tested = np.concatenate([test for _, test in splits])
        samples = 4 / sum(1 / donors for donors in cohort.class_donors)
        (z, error), (panel_z, _) = (_measure(row, tested, labels, samples) for row in scores)
        sizes = np.mean([np.bincount(labels[rows]) for rows, _ in splits], axis=0)
        some = random.permutation(len(labels))[:_SPECTRUM_SAMPLES]
        spectrum = values[np.ix_(some, expressed(counts.mean(axis=0)))]
        return cls(
            z=z,
            panel_z=panel_z,
            error=error,
            samples=samples,
            training=(round(sizes[0]), round(sizes[1])),
            independence=_independence(spectrum),
        )


def log_cpm(counts: Floats) -> Floats:
    # One read in an empty library keeps its row, which the transform would otherwise refuse.
    return LogCpm().fit_sequenced(counts, np.maximum(counts.sum(axis=1), 1)).training


def held_out_scores(training: HeldSamples, test: Floats) -> Floats:
    """Return the scores of ridge on all expressed genes, and on the panel. Class 1 is above 0."""
    chosen = (
        selection.choose(training, min(PANEL, training.genes), None)
        for selection in (Expressed(), ModeratedT())
    )
    return np.array([Ridge().fit_in_place(training, g).log_odds(test[:, g])[:, 0] for g in chosen])


def _measure(
    scores: Floats, tested: Indices, labels: Labels, samples: float
) -> tuple[float, float]:
    """Return z and the counted error. Each sample weighs the same, however often it was tested.

    The gap between the classes' scores is the steadier guide in a small pilot. Counting errors
    assumes nothing of the scores' shape, and takes over in a large one.
    """
    from scipy.special import ndtri

    truth, weights = labels[tested] == 1, 1 / np.bincount(tested)[tested]
    shares = np.array([weights * ~truth, weights * truth])
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
    means = shares @ scores
    variance = np.mean(shares @ scores**2 - means**2)
    by_gap = (means[1] - means[0]) / 2 / np.sqrt(max(variance, 1e-12))
    error = float(np.mean(shares @ ((scores > 0) != truth)))
    by_count = -ndtri((error * samples + 0.5) / (samples + 1))
    estimates = np.clip([by_gap, by_count], _LEAST_Z, _MOST_Z)
    return float(np.average(estimates, weights=[_SAMPLES_TO_COUNT, samples])), error


def _independence(values: Floats) -> float:
    least = np.clip(0.6 * values.shape[1], *_TISSUE_DIMENSIONS)
    return float(np.interp(_dimensions(values), [least, 1.5 * least], [0, 1]))


def _dimensions(values: Floats) -> float:
    """As many independent genes would give as flat a spectrum, past its leading quarter.

    By Marchenko and Pastur, m such eigenvalues vary by √(m / genes) of their mean.
    """
    values = values - values.mean(axis=0)
    variances = values.var(axis=0)
    values /= np.sqrt(variances + np.median(variances) + 1e-12)
    rest = np.linalg.svd(values, compute_uv=False)[len(values) // 4 : len(values) - 1] ** 2
    if len(rest) < 2 or rest.mean() < 1e-9:
        return 1.0
    return float(min(len(rest) / (rest.var() / rest.mean() ** 2 + 1e-12), values.shape[1]))
