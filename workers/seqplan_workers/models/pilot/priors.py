"""How many genes differ between the classes, and by how much: the posterior of the prior.

A gene's effect, in its biological SDs, is zero or comes from one of two centred normals. A pilot
seldom tells a few strong genes from many weak ones, and they promise very different studies, so
the shares and widths are drawn from their posterior rather than estimated.

A grid that is even in their logs is mostly signals too faint for any study to find. Its points are
therefore weighted by the squared separation of the classes, up to an ample one.
"""

from dataclasses import dataclass

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.models.pilot.shuffles import Evidence

_EFFECT_SDS = np.geomspace(0.1, 4, 10)
_SHIFT_SDS = np.array([0, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4, 12.8])
_SHIFT_PRIOR = np.array([4, 1, 1, 1, 1, 1, 1, 1, 1]) / 12
_WIDTH_STEPS = np.arange(-2.0, 3.0)
_PRECISION_BANDS = 6
_BEST_GENES = 10
_AMPLE_SEPARATION = 9.0  # squared, in SDs: an error of 7%


@dataclass(frozen=True)
class Priors:
    """Draws from the posterior, one to a row."""

    shares: Floats  # × 2: of genes in each normal
    effect_sds: Floats  # × 2
    widths: Floats  # the SD of z for genes without effect
    shifts: Floats  # × factor: the true class difference along each, in its SDs


def draw_priors(
    evidence: Evidence,
    link: int,
    spreads: Floats,
    shifts: Floats,
    count: int,
    random: np.random.Generator,
) -> Priors:
    """`spreads` are the genes' biological SDs as they show, and `shifts` the factors' estimates."""
    z, errors, shift_errors = evidence.z[link], evidence.errors[link], evidence.shift_errors[link]
    widths = np.exp(_WIDTH_STEPS * evidence.width_sd)
    shares, effect_sds, log_likelihoods = _mixtures(z, spreads / errors, widths)
    log_likelihoods -= _WIDTH_STEPS[:, None] ** 2 / 2
    variances = _SHIFT_SDS[:, None] ** 2 + shift_errors**2
    by_shift_sd = np.log(_SHIFT_PRIOR) - (np.log(variances) + shifts**2 / variances).sum(axis=1) / 2
    separations = _separations(shares * len(spreads), effect_sds)[:, None]
    separations = np.minimum(separations + len(shifts) * _SHIFT_SDS**2, _AMPLE_SEPARATION)
    log_weights = log_likelihoods[..., None] + by_shift_sd + np.log(separations)
    places = random.permutation(_resample(log_weights.ravel(), count, random))
    width, mixture, shift_sd = np.unravel_index(places, log_weights.shape)

    shift_variances = _SHIFT_SDS[shift_sd, None] ** 2
    kept = shift_variances / (shift_variances + shift_errors**2)
    noise = np.sqrt(kept) * shift_errors * random.standard_normal(kept.shape)
    return Priors(shares[mixture], effect_sds[mixture], widths[width], kept * shifts + noise)


def _resample(log_weights: Floats, count: int, random: np.random.Generator) -> Indices:
    """Return places in proportion to their weights, by systematic resampling."""
    totals = np.cumsum(np.exp(log_weights - log_weights.max()))
    return np.searchsorted(totals, (np.arange(count) + random.random()) / count * totals[-1])


def _mixtures(z: Floats, precisions: Floats, widths: Floats) -> tuple[Floats, Floats, Floats]:
    """Return a grid's shares and SDs, and width × mixture likelihoods."""
    sizes, z_squares, precision_squares = _bins(z, precisions)
    steps = np.geomspace(1 / len(z), 0.9, max(int(np.log2(len(z))), 2))
    grid = np.array([(share, sd) for share in steps for sd in range(len(_EFFECT_SDS))])
    shares, sds = grid[:, 0], grid[:, 1].astype(int)
    first, second = np.nonzero((sds[:, None] < sds) & (shares[:, None] + shares <= 1))
    log_likelihoods = np.empty((len(widths), len(first)))
    for row, width in zip(log_likelihoods, widths, strict=True):
        variances = width**2 + np.append(0, _EFFECT_SDS)[:, None] ** 2 * precision_squares
        log_densities = -(np.log(variances) + z_squares / variances) / 2
        peaks = log_densities.max(axis=0)
        densities = np.exp(log_densities - peaks)
        added = shares[:, None] * (densities[1 + sds] - densities[0])
        mixed = np.maximum(densities[0] + added[first] + added[second], 1e-300)
        row[:] = (np.log(mixed) + peaks) @ sizes
    pairs = np.stack([first, second], axis=1)
    return shares[pairs], _EFFECT_SDS[sds[pairs]], log_likelihoods


def _separations(genes: Floats, effect_sds: Floats) -> Floats:
    """Roughly, the summed squared effects of each mixture's best genes."""
    from scipy.special import ndtri

    best = np.minimum(genes, _BEST_GENES)
    return np.max(best * (effect_sds * ndtri(best / genes / 4)) ** 2, axis=1)


def _bins(z: Floats, precisions: Floats) -> tuple[Indices, Floats, Floats]:
    """Pool genes of like |z| and precision: each bin's size, and the means of both squares."""
    bands = np.argsort(np.argsort(precisions)) * _PRECISION_BANDS // len(z)
    steps = np.floor(np.arcsinh(np.abs(z) / 2) / 0.06)
    _, bins, sizes = np.unique(
        steps * _PRECISION_BANDS + bands, return_inverse=True, return_counts=True
    )
    return sizes, np.bincount(bins, z**2) / sizes, np.bincount(bins, precisions**2) / sizes
