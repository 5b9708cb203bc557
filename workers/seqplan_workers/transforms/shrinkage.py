"""rlog's fit of one gene: ln μ = ln size + intercept + effect, with a ridge on each effect.

A step of reweighted least squares has a closed form here, so no matrix is solved. DESeq2's loose
stopping rule is kept, because full convergence would move some values by 0.1. Its steps can
swing for ever around a far outlier. A fit that they leave far above both the count and the gene's
mean, where no optimum can be, goes on with damped steps.
"""

import math

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.elementary import exp, log, stirling_remainder
from seqplan_workers.transforms.dispersion import LEAST_MEAN

_LN2 = math.log(2)
_INTERCEPT_PENALTY = 1e-6 / _LN2**2
_LEAST_LOG_MEAN, _MOST_LOG_MEAN = math.log(LEAST_MEAN), 50.0
_TOLERANCE, _DAMPED_TOLERANCE = 1e-4, 1e-8
PLAIN_STEPS, _MOST_STEPS = 100, 400  # DESeq2's limit, and the limit with damped steps
_FAR = 3 * _LN2  # eightfold
_HALF_LN_2PI = math.log(2 * math.pi) / 2


@kernel
def shrink_training(
    counts: Floats,
    log_sizes: Floats,
    base_means: Floats,
    alphas: Floats,
    prior_variance: float,
    out: Floats,
    rows: Indices,
) -> tuple[Floats, int]:
    """Fit genes × samples, and write their log₂ values to `rows` of `out`.

    Return the intercepts, as natural logs, and the most steps that any gene took.
    """
    longest = 0
    samples, variance = len(log_sizes), prior_variance * _LN2**2
    intercepts, work = np.empty(len(counts)), np.empty((5, samples))
    levels, constants, weights, targets, deviances = work[0], work[1], work[2], work[3], work[4]
    for gene in range(len(counts)):
        intercept, last_deviance = log(base_means[gene]), math.inf
        highest_centre = log(base_means[gene] + 1)  # the intercept itself can run away
        for i in range(samples):
            levels[i] = intercept
        _fill_constants(counts[gene], alphas[gene], constants)
        for step in range(_MOST_STEPS + 1):
            _linearise(counts[gene], log_sizes, alphas[gene], variance, step >= PLAIN_STEPS, work)
            deviance, weighted_sum, total_weight = 0.0, 0.0, _INTERCEPT_PENALTY
            overshot, centre = False, min(intercept, highest_centre)
            for i in range(samples):
                overshot |= _overshot(levels[i], targets[i], centre)
                deviance += deviances[i]
                weighted_sum += weights[i] * targets[i]
                total_weight += weights[i]
            if _stops(step, deviance, last_deviance, overshot):
                break
            intercept, last_deviance = weighted_sum / total_weight, deviance
            for i in range(samples):
                levels[i] = intercept + variance * weights[i] * (targets[i] - intercept)
        longest = max(longest, step)
        intercepts[gene], values = intercept, out[rows[gene]]
        for i in range(samples):
            values[i] = levels[i] / _LN2
    return intercepts, longest


@kernel
def shrink_new(
    counts: Floats,
    all_log_sizes: Floats,
    intercepts: Floats,
    alphas: Floats,
    prior_variance: float,
    out: Floats,
    rows: Indices,
) -> int:
    """The same for new samples: intercepts stay as they are, and each cell stops by itself."""
    longest = 0
    samples, variance = len(all_log_sizes), prior_variance * _LN2**2
    work, own = np.empty((5, samples)), np.empty((3, samples))
    levels, constants, weights, targets, deviances = work[0], work[1], work[2], work[3], work[4]
    x, log_sizes, last_deviances, places = own[0], own[1], own[2], np.empty(samples, np.uint64)
    inverse_sizes = np.empty(samples)
    for i in range(samples):
        inverse_sizes[i] = exp(-all_log_sizes[i])
    for gene in range(len(counts)):
        intercept, values, row = intercepts[gene], out[rows[gene]], counts[gene]
        tenth = 0.1 * exp(intercept)
        for i in range(samples):
            x[i], log_sizes[i], places[i] = row[i], all_log_sizes[i], i
        for i in range(samples):
            levels[i] = log(x[i] * inverse_sizes[i] + tenth)
        _fill_constants(x, alphas[gene], constants)
        running = samples
        for step in range(_MOST_STEPS + 1):
            _linearise(x[:running], log_sizes, alphas[gene], variance, step >= PLAIN_STEPS, work)
            kept = np.uint64(0)
            for i in range(running):  # cells that have not stopped move to the front
                values[places[i]] = levels[i] / _LN2
                overshot = _overshot(levels[i], targets[i], intercept)
                stops = _stops(step, deviances[i], last_deviances[i], overshot)
                levels[kept] = intercept + variance * weights[i] * (targets[i] - intercept)
                x[kept], log_sizes[kept], places[kept] = x[i], log_sizes[i], places[i]
                constants[kept], last_deviances[kept] = constants[i], deviances[i]
                kept += np.uint64(not stops)
            running = int(np.int64(kept))
            if running == 0:
                break
        longest = max(longest, step)
    return longest


@inlined
def _stops(step: int, deviance: float, last_deviance: float, overshot: bool) -> bool:
    tolerance = _TOLERANCE if step <= PLAIN_STEPS else _DAMPED_TOLERANCE
    settled = abs(deviance - last_deviance) < tolerance * (abs(deviance) + 0.1)
    due = (settled & (step >= 2)) | (step == PLAIN_STEPS)
    return (due & (not overshot)) | (step == _MOST_STEPS)


@inlined
def _overshot(level: float, target: float, centre: float) -> bool:
    """Whether μ is far above the gene's mean and the count: target − level is count/μ − 1."""
    return (level - centre > _FAR) & (target - level < math.exp(-_FAR) - 1)


@kernel
def _linearise(
    x: Floats, log_sizes: Floats, alpha: float, variance: float, damped: bool, work: Floats
) -> None:
    """From each cell's level, find its shrunken weight, its working response and its deviance."""
    levels, constants, weights, targets, deviances = work[0], work[1], work[2], work[3], work[4]
    for i in range(len(x)):  # short loops, so that the processor overlaps their iterations
        targets[i] = min(max(levels[i] + log_sizes[i], _LEAST_LOG_MEAN), _MOST_LOG_MEAN)
        weights[i] = exp(targets[i])
    for i in range(len(x)):
        deviances[i] = log(1 + alpha * weights[i])
    for i in range(len(x)):
        deviances[i] = 2 * ((x[i] + 1 / alpha) * deviances[i] - x[i] * targets[i] - constants[i])
    for i in range(len(x)):
        mean = weights[i]
        # A count above its mean overstates the curvature, which stops the step overshooting.
        stiffness = max(mean, x[i]) if damped else mean
        targets[i] += (x[i] - mean) / stiffness - log_sizes[i]
        weights[i] = stiffness / (1 + alpha * mean + variance * stiffness)


@kernel
def _fill_constants(x: Floats, alpha: float, constants: Floats) -> None:
    """The terms of ln NB(x; μ, α) that do not depend on μ. The stopping rule needs them."""
    r = 1 / alpha
    at_zero, log_alpha = _log_gamma(r), log(alpha)
    for i in range(len(x)):
        constants[i] = _log_gamma(x[i] + r) - at_zero + x[i] * log_alpha
    for i in range(len(x)):
        constants[i] -= _log_gamma(x[i] + 1)


@inlined
def _log_gamma(z: float) -> float:
    """ln Γ(z), to 5e-10: four steps of the recurrence, then Stirling's series. It vectorises."""
    pair, shifted = z * (z + 3), z + 4
    series = stirling_remainder(shifted)
    return (shifted - 0.5) * log(shifted) - shifted + _HALF_LN_2PI + series - log(pair * (pair + 2))
