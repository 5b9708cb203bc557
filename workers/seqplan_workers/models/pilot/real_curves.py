"""What real cohorts say of a learning curve, given what a pilot of theirs showed.

A curve is three *heights*, asinh(-Φ⁻¹(error)): of all expressed genes in a large study, of the
panel there, and of all expressed genes in a small study. Each is normal around a line, which
`benchmarks/forecast/calibration.py` fits. A pilot that gets advice is often a lucky one, so the
lines are fitted to just such pilots.

The lines are those of two classes. With more, they serve for every pair.
"""

from dataclasses import dataclass

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.models.pilot.held_out import HeldOutErrors

SMALL_STUDY, LARGE_STUDY = 24, 160
# What other cohorts say of the height, and of the panel's loss, is worth a pilot of this size.
_PRIOR_SAMPLES, _PANEL_PRIOR_SAMPLES = 15, 100
# At this height of a pilot's, the line adds just what a larger study gains, and takes back no luck.
_USUAL_HEIGHT = 0.7
_SHARED_DOUBT = 0.5  # the share of a height's variance that all pairs of classes have in common
_LEAST_ERROR = 0.001  # which keeps heights finite


@dataclass(frozen=True)
class Terms:
    """A height is base + regressors · weights + spread × SD × a standard normal."""

    base: Floats | float
    regressors: list[Floats | float]
    spread: Floats | float


@dataclass(frozen=True)
class Line:
    weights: tuple[float, ...]
    sd: float

    def heights(self, terms: Terms, normals: Floats) -> Floats:
        shift = sum(w * x for w, x in zip(self.weights, terms.regressors, strict=True))
        return terms.base + shift + terms.spread * self.sd * normals


@dataclass(frozen=True)
class Curves:
    """The lines of the three heights."""

    large: Line
    panel: Line
    small: Line

    def pair_heights(self, seen: HeldOutErrors, count: int, random: np.random.Generator) -> Floats:
        """Return curve × class × class: the height of all genes in the large study."""
        from scipy.spatial.distance import squareform

        terms = large_terms(seen)
        expected = _by_pair(seen, self.large.heights(terms, np.zeros(1)))
        own = random.standard_normal((count, len(expected)))
        own = (own - own.mean(axis=1, keepdims=True)) * np.sqrt(1 - _SHARED_DOUBT)
        shared = np.sqrt(_SHARED_DOUBT + (1 - _SHARED_DOUBT) / len(expected))
        normals = shared * _normal_scores(count)[:, None] + own
        heights = expected + self.large.sd * normals / np.sqrt(seen.pair_samples)
        return np.array([squareform(each) for each in np.clip(heights, 0, height(0))])

    def through(self, seen: HeldOutErrors, large: Floats, random: np.random.Generator) -> Floats:
        """Return curve × height, given the first of each."""
        normals = _normal_scores(len(large))
        panel = self.panel.heights(panel_terms(seen, large), random.permutation(normals))
        small = self.small.heights(small_terms(seen, large), random.permutation(normals))
        return np.clip(np.column_stack([large, panel, small]), 0, height(0))


REAL_CURVES = Curves(
    large=Line(weights=(1.194, -1.035, 0.307), sd=1.023),
    panel=Line(weights=(-0.119, -1.046, -0.101), sd=0.066),
    small=Line(weights=(-0.188, 0.025, -0.556, 0.349), sd=0.059),
)


def chance_of_none(p: Floats | float) -> Floats | float:
    """The share of worlds in which the classes do not differ: 4% at p = 0.05, and half at 0.2.

    The lines know only pilots that showed a signal, so the others' forecasts fade to chance.
    """
    return 16 * p**2 / (16 * p**2 + (1 - p) ** 2)


def height(errors: Floats | float) -> Floats:
    from scipy.special import ndtri

    return np.arcsinh(-ndtri(np.clip(errors, _LEAST_ERROR, 1 - _LEAST_ERROR)))


def large_terms(seen: HeldOutErrors) -> Terms:
    """The pilot's own height is drawn towards other cohorts', the more so the smaller it is.

    With more classes it is a mean over their pairs, and owes less to luck.
    """
    pull, own = _pull(seen.samples), np.arcsinh(seen.z)
    luck = (own - _USUAL_HEIGHT) * _pull(seen.samples * len(seen.training) / 2)
    room_to_grow = np.clip(np.log2(LARGE_STUDY / seen.samples), 0, 1)
    regressors = [pull, pull * _USUAL_HEIGHT + luck, seen.independence * room_to_grow]
    return Terms(own, regressors, seen.samples**-0.5)


def panel_terms(seen: HeldOutErrors, large: Floats | float) -> Terms:
    """So is the panel's loss against all genes, which only a large pilot measures well."""
    pull = _PANEL_PRIOR_SAMPLES / (_PANEL_PRIOR_SAMPLES + seen.samples)
    gap, independence = np.arcsinh(seen.panel_z) - np.arcsinh(seen.z), seen.independence
    regressors = [pull * large, pull * gap, pull * large * independence]
    return Terms(large + gap, regressors, np.sqrt(pull) * (0.5 + large) * (1 + independence))


def small_terms(seen: HeldOutErrors, large: Floats | float) -> Terms:
    """Tissues' curves all rise by about as much. Those of independent genes rise further."""
    independence, own = seen.independence, np.arcsinh(seen.z)
    regressors = [1.0, large, large * independence, own * independence]
    return Terms(large, regressors, (0.5 + large) * (1 + independence))


def _by_pair(seen: HeldOutErrors, mean: Floats) -> Floats:
    """Spread the pairs' mean height as the pilot's own were spread, less their luck.

    No pair moves by more than its standard error, since one can be hopeless among many easy ones.
    A pair that showed less of a signal than the best fades as a whole pilot would.
    """
    from scipy.special import ndtr

    own, error = np.arcsinh(seen.pair_z), seen.pair_samples**-0.5
    offsets = own - own.mean()
    offsets -= np.clip(_pull(seen.pair_samples) * offsets, -error, error)
    real = 1 - chance_of_none(ndtr(-seen.pair_z / error)) + 1e-9
    return (mean + offsets) * real / np.max(real)


def _pull(samples: Floats | float) -> Floats | float:
    return _PRIOR_SAMPLES / (_PRIOR_SAMPLES + samples)


def _normal_scores(count: int) -> Floats:
    from scipy.special import ndtri

    return ndtri((np.arange(count) + 0.5) / count)
