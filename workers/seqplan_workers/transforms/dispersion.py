"""Each gene's dispersion α, blind to the classes, as DESeq2 estimates it (Love et al. 2014).

The estimate maximises Σ ln NB(x; μ, α) − ½ ln Σ μ/(1 + αμ), the Cox–Reid adjusted likelihood.
"""

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.elementary import log, polynomial

LEAST_DISPERSION = 1e-8
LEAST_MEAN = 0.5
_TOLERANCE = 1e-4  # on the last step; secant steps leave an error far below their own size
_MOST_STEPS = 60
_NEARLY_POISSON = 1e-5
_DIGAMMA_SERIES = (1 / 132, -1 / 240, 1 / 252, -1 / 120, 1 / 12)


@kernel
def gene_dispersions(counts: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Take expressed genes × at least two samples; return their normalised means and their α."""
    genes, samples = counts.shape
    base_means, dispersions = np.empty(genes), np.empty(genes)
    means, terms = np.empty(samples), np.empty((2, samples))
    most, mean_inverse_size = max(10.0, samples), 0.0
    for i in range(samples):
        mean_inverse_size += 1 / (samples * sizes[i])
    for gene in range(genes):
        base_mean, variance = _moments(counts[gene], sizes, terms[0])
        start = min(_moment_estimate(base_mean, variance, samples, mean_inverse_size), most)
        for i in range(samples):
            means[i] = max(sizes[i] * base_mean, LEAST_MEAN)
        base_means[gene] = base_mean
        # The likelihood is flat at the floor, and DESeq2 stays there even if a peak lies beyond.
        at_floor = start <= LEAST_DISPERSION
        dispersions[gene] = (
            LEAST_DISPERSION if at_floor else _climb(counts[gene], means, start, most, terms)
        )
    return base_means, dispersions


@inlined
def _moments(counts: Floats, sizes: Floats, normalised: Floats) -> tuple[float, float]:
    for i in range(len(counts)):
        normalised[i] = counts[i] / sizes[i]
    total = squares = 0.0
    for i in range(len(counts)):
        total += normalised[i]
    mean = total / len(counts)
    for i in range(len(counts)):
        squares += (normalised[i] - mean) ** 2
    return mean, squares / (len(counts) - 1)


@inlined
def _moment_estimate(mean: float, variance: float, samples: int, inverse_size: float) -> float:
    """The smaller of DESeq2's two starting values."""
    floored = max(mean, 1.0)
    rough = (variance + ((mean - floored) ** 2 - floored) * samples / (samples - 1)) / floored**2
    return min(rough, (variance - mean * inverse_size) / mean**2)


@inlined
def _climb(counts: Floats, means: Floats, alpha: float, most: float, terms: Floats) -> float:
    """Find where the Fisher-scoring step, which is nearly linear in α, crosses zero."""
    rising, falling = 0.0, np.inf  # the peak lies between these
    last_alpha = last_step = 0.0
    for attempt in range(_MOST_STEPS):
        step = _scoring_step(counts, means, alpha, terms)
        if alpha < _NEARLY_POISSON and alpha + step < 0 and not rising:
            return LEAST_DISPERSION  # nearer to the floor, the slope is lost in rounding
        rising, falling = (alpha, falling) if step > 0 else (rising, alpha)
        secant = step * (alpha - last_alpha) / (last_step - step) if attempt else step
        proposal = min(alpha + secant, 10 * alpha + 2 * abs(step))
        if not rising <= proposal <= falling:
            if falling == np.inf:
                proposal = 4 * alpha
            else:
                proposal = np.sqrt(rising * falling) if rising else alpha / 10
        last_alpha, last_step = alpha, step
        alpha = min(max(proposal, LEAST_DISPERSION), most)
        if abs(alpha - last_alpha) <= (_TOLERANCE * alpha if attempt else 0.0):
            break
    return alpha


@inlined
def _scoring_step(counts: Floats, means: Floats, alpha: float, terms: Floats) -> float:
    """The likelihood's slope in α, over its approximate information ½ Σ w², w = μ/(1 + αμ)."""
    r = 1 / alpha
    slopes, weights = terms[0], terms[1]
    rest_at_zero, scale = _digamma_less_log(r), r / (r + 4)
    for i in range(len(counts)):
        x, inverse = counts[i], 1 / (means[i] + r)
        # ψ(x + r) − ψ(r) − ln(1 + μ/r) + (μ − x)/(μ + r), with its three logs taken as one
        slopes[i] = (
            log((x + r + 4) * scale * inverse)
            + (_digamma_less_log(x + r) - rest_at_zero)
            + (means[i] - x) * inverse
        )
        weights[i] = means[i] * r * inverse
    slope_in_r = total = squares = 0.0
    for i in range(len(counts)):
        slope_in_r += slopes[i]
        total += weights[i]
        squares += weights[i] * weights[i]
    return 1 / total - 2 * r * r * slope_in_r / squares


@inlined
def _digamma_less_log(z: float) -> float:
    """ψ(z) − ln(z + 4), to 2e-9: four steps of the recurrence, then the asymptotic series."""
    pair = z * (z + 3)
    product = pair * (pair + 2)  # z (z + 1) (z + 2) (z + 3)
    shared = 1 / (product * (z + 4))
    inverse = shared * product
    series = inverse * (0.5 + inverse * polynomial(inverse * inverse, _DIGAMMA_SERIES))
    return -series - (2 * z + 3) * (2 * pair + 2) * (z + 4) * shared
