"""What the pilot itself shows: the default pipelines, cross-validated on it."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from seqplan_workers.arrays import Floats, Indices, Labels, Mask
from seqplan_workers.classifiers.odds import with_class_0
from seqplan_workers.classifiers.ridge import Ridge
from seqplan_workers.evaluation import ClassSizes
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
class HeldOutErrors:
    """A z is -Φ⁻¹ of the balanced error between two classes. Pairs come as 01, 02 … 12 …"""

    pair_z: Floats  # of all expressed genes
    pair_samples: Floats  # the size of a balanced pilot of independent samples that tells as much
    z: float  # this and the next two are those of the average pair
    panel_z: float
    samples: float
    error: float  # of all expressed genes and over all classes, as counted
    training: ClassSizes  # that it was trained on
    independence: float  # of the genes: 0 as in tissues, 1 where a few factors are all they share

    @classmethod
    def of(cls, counts: Floats, cohort: Cohort, random: np.random.Generator) -> Self:
        """`counts` are the cohort's own rows."""
        values, labels = log_cpm(counts), cohort.labels
        if not cohort.matchable:
            values = cohort.centred(values) + values.mean(axis=0)
        split = (
            matched_split if cohort.batches is not None and cohort.matchable else stratified_split
        )
        turns = np.clip(_SAMPLES_OVER_SPLITS // len(labels), _FEWEST_SPLITS, _MOST_SPLITS)
        splits = [split(cohort, _HOLDOUT, random) for _ in range(turns)]
        counted, logged = Pool(counts), Pool(values)

        def part(rows: Indices) -> HeldSamples:
            return TransformedSamples(logged, HeldSamples(counted, labels[rows], None, rows), rows)

        margins = np.hstack([held_out_margins(part(rows), values[test]) for rows, test in splits])
        tested = np.concatenate([test for _, test in splits])
        truth, weights = labels[tested], _weights(tested, labels)
        pairs = list(combinations(range(cohort.classes), 2))
        samples = 4 / np.sum(1 / np.take(cohort.class_donors, pairs), axis=1)
        z = np.empty((len(margins), len(pairs)))
        for pair, (first, second) in enumerate(pairs):
            both = (truth == first) | (truth == second)
            for row, scores in zip(z, margins[:, both, second, first], strict=True):
                row[pair] = _z(scores, truth[both] == second, weights[both], samples[pair])
        mean_z, panel_z = np.sinh(np.arcsinh(z).mean(axis=1))
        sizes = np.mean([np.bincount(labels[rows]) for rows, _ in splits], axis=0)
        some = random.permutation(len(labels))[:_SPECTRUM_SAMPLES]
        spectrum = values[np.ix_(some, expressed(counts.mean(axis=0)))]
        return cls(
            pair_z=z[0],
            pair_samples=samples,
            z=mean_z,
            panel_z=panel_z,
            samples=float(1 / np.mean(1 / samples)),
            error=float(weights @ (called(margins[0]) != truth)) / cohort.classes,
            training=tuple(round(size) for size in sizes),
            independence=_independence(spectrum),
        )


def log_cpm(counts: Floats) -> Floats:
    # One read in an empty library keeps its row, which the transform would otherwise refuse.
    return LogCpm().fit_sequenced(counts, np.maximum(counts.sum(axis=1), 1)).training


def held_out_margins(training: HeldSamples, test: Floats) -> Floats:
    """Of ridge on all expressed genes, and on a panel: sample × class × the class that it beats.

    The panel grows with the classes, so that each pair has about as many genes as two would.
    """
    panel = min(PANEL * training.classes // 2, training.genes)
    chosen = (selection.choose(training, panel, None) for selection in (Expressed(), ModeratedT()))
    return np.array([_margins(training, genes, test) for genes in chosen])


def called(margins: Floats) -> Indices:
    """The class that no other beats."""
    return margins.min(axis=-1).argmax(axis=-1)


def _margins(training: HeldSamples, genes: Indices, test: Floats) -> Floats:
    """How far a sample's scores lie beyond the plane halfway between two classes' mean scores.

    Ridge's highest score would seldom name a class that lies between two others.
    """
    both = np.vstack([training.moments.take(genes).means, test[:, genes]])
    scores = with_class_0(Ridge().fit_in_place(training, genes).log_odds(both))
    means, scores = np.split(scores - scores.mean(axis=1, keepdims=True), [training.classes])
    nearness = scores @ means.T - np.sum(means**2, axis=1) / 2
    distances = np.maximum(np.linalg.norm(means[:, None] - means, axis=2), 1e-12)
    return (nearness[:, :, None] - nearness[:, None]) / distances


def _weights(tested: Indices, labels: Labels) -> Floats:
    """A class's add up to one, and each sample weighs the same, however often it was tested."""
    weights, truth = 1 / np.bincount(tested)[tested], labels[tested]
    return weights / np.bincount(truth, weights)[truth]


def _z(scores: Floats, truth: Mask, weights: Floats, samples: float) -> float:
    """The gap between the two classes' scores is the steadier guide in a small pilot.

    Counting errors assumes nothing of the scores' shape, and takes over in a large one.
    """
    from scipy.special import ndtri

    shares = np.array([weights * ~truth, weights * truth])
    means = shares @ scores
    variance = np.mean(shares @ scores**2 - means**2)
    by_gap = (means[1] - means[0]) / 2 / np.sqrt(max(variance, 1e-12))
    error = float(np.mean(shares @ ((scores > 0) != truth)))
    by_count = -ndtri((error * samples + 0.5) / (samples + 1))
    estimates = np.clip([by_gap, by_count], _LEAST_Z, _MOST_Z)
    return float(np.average(estimates, weights=[_SAMPLES_TO_COUNT, samples]))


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
