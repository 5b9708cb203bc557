"""Whether new samples are like the training samples, in depth and in expression."""

from typing import NamedTuple, Self

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from seqplan_workers.arrays import Floats, Indices, Labels
from seqplan_workers.classifiers.odds import class_means
from seqplan_workers.settings import Settings
from seqplan_workers.transforms.cellwise import shifted_log

_DAMPING_READS = 10  # of a typical library: below this many, a gene's count is mostly noise
_ADDED_VARIANCE = 0.4**2  # of log₂ values, so that steady and silent genes do not decide it all
_USUAL_SHARE, _MARGIN = 0.95, 1.2
_LEAST_LIMIT = 1.8  # another site's samples of the same tissue mostly stay under this
_SHALLOW_SHARE, _DEPTH_MARGIN, _LEAST_DEPTH_SHARE = 0.05, 4, 0.01


class Distances(NamedTuple):
    """Root mean squares over the genes, in SDs, from the nearest class's mean."""

    of_samples: Floats
    sums: Floats  # each gene's deviations, summed over the samples


class Profile(Settings):
    """What the training samples were like, on the scale log₂(CPM + `damping`)."""

    damping: PositiveFloat
    means: list[list[float]]
    """For each class, a mean for each of the normalisation's genes."""
    sds: list[PositiveFloat]
    """Within the classes."""
    usual_distance: PositiveFloat
    """The median over the training samples, each left out in turn."""
    distance_limit: PositiveFloat
    """A sample is flagged beyond this many times the usual distance."""
    least_reads: NonNegativeFloat
    """A sample is flagged below this depth."""

    @classmethod
    def of(cls, counts: Floats, labels: Labels) -> Self:
        reads = counts.sum(axis=1)
        typical = float(np.median(reads[reads > 0]))
        damping = rounded(_DAMPING_READS * 1e6 / typical, 3)
        values, sizes = _damped(counts, damping), np.bincount(labels)
        _level(values, class_means(values, labels).mean(axis=0), damping)
        means = class_means(values, labels)
        values -= means[labels]
        squares, freedom = np.square(values, out=values), len(labels) - len(sizes)
        distances = _left_out_distances(squares, sizes[labels], freedom)
        usual = max(float(np.median(distances)), 1e-3)
        shallow = np.quantile(reads, _SHALLOW_SHARE) / _DEPTH_MARGIN
        limit = _MARGIN * np.quantile(distances, _USUAL_SHARE) / usual
        return cls(
            damping=damping,
            means=means.round(3).tolist(),
            sds=np.sqrt(squares.sum(axis=0) / freedom + _ADDED_VARIANCE).round(3).tolist(),
            usual_distance=rounded(usual, 3),
            distance_limit=rounded(max(limit, _LEAST_LIMIT), 3),
            least_reads=rounded(max(shallow, _LEAST_DEPTH_SHARE * typical), 2),
        )


class Yardstick:
    """A profile, ready to measure samples by."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._scales = 1 / np.array(profile.sds)
        self._centre = np.mean(profile.means, axis=0)
        self._means = np.array(profile.means) * self._scales

    def distances(self, counts: Floats) -> Distances:
        """Take samples × the normalisation's genes. The distances are multiples of the usual."""
        values = _damped(counts, self._profile.damping)
        _level(values, self._centre, self._profile.damping)
        values *= self._scales
        nearest = np.argmin(np.square(self._means).sum(axis=1) - 2 * values @ self._means.T, axis=1)
        values -= self._means[nearest]
        values /= self._profile.usual_distance
        return Distances(np.sqrt(np.square(values).mean(axis=1)), values.sum(axis=0))


def shared_shift(distances: Distances, class_size: float) -> float:
    """How far the samples are shifted together, as a multiple of the usual distance.

    It is the root of the mean product of two different samples' deviations, so that no sample's own
    noise counts, less the error of the means of training classes of this size.
    """
    samples = len(distances.of_samples)
    if samples < 2:
        return 0.0
    products = np.square(distances.sums).mean() - np.square(distances.of_samples).sum()
    return float(np.sqrt(max(products / (samples * (samples - 1)) - 1 / class_size, 0)))


def rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _damped(counts: Floats, damping: float) -> Floats:
    return shifted_log(counts, 1e6 / (counts.sum(axis=1) + 1), np.full(len(counts), damping))


def _level(values: Floats, centre: Floats, damping: float) -> None:
    """Take out what moves all genes alike, as a few very abundant ones do by filling a library."""
    response = 1 - damping / 2**centre  # of a value, to a change in the library's size
    offsets = ((values - centre) * response).sum(axis=1) / (response @ response or 1)
    values -= np.outer(offsets, response)


def _left_out_distances(squares: Floats, class_sizes: Indices, freedom: int) -> Floats:
    """Each sample's distance from the means and SDs of the others."""
    totals, distances = squares.sum(axis=0), np.empty(len(squares))
    for sample, growth in enumerate(class_sizes / (class_sizes - 1)):
        own = squares[sample] * growth
        variances = (totals - own) / (freedom - 1) + _ADDED_VARIANCE
        distances[sample] = np.sqrt(np.mean(own * growth / variances))
    return distances
