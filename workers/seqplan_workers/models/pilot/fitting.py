"""Fitting the model to a pilot, step by step."""

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices
from seqplan_workers.models.chance import Signal
from seqplan_workers.models.pilot.anchor import anchor
from seqplan_workers.models.pilot.contrast import Contrast, Contrasts
from seqplan_workers.models.pilot.counting import SIGMA_STEP, SIGMAS, look_up
from seqplan_workers.models.pilot.expression import (
    Expression,
    moderated_sigmas,
    variances_by_sigma,
)
from seqplan_workers.models.pilot.fitted import Genes, Worlds
from seqplan_workers.models.pilot.held_out import HeldOutErrors
from seqplan_workers.models.pilot.layout import distances_of, squaring
from seqplan_workers.models.pilot.priors import draw_priors
from seqplan_workers.models.pilot.real_curves import (
    LARGE_STUDY,
    REAL_CURVES,
    SMALL_STUDY,
    Curves,
    chance_of_none,
)
from seqplan_workers.models.pilot.shuffles import Evidence
from seqplan_workers.models.pilot.simulation import Donors
from seqplan_workers.models.pilot.trials import Trials
from seqplan_workers.models.resample.cohort import Cohort
from seqplan_workers.numerics.keys import derive_key, generator

_POWERS = np.geomspace(0.5, 2.5, 32)  # one for each candidate
_WORLDS = 1000
_MOST_SHARED_SD = 0.97
_HEADROOM = 1.0  # a gene may reach e times the most that the pilot saw of it


@dataclass(frozen=True)
class PilotFit:
    """The model, and what the pilot said on the way to it."""

    genes: Genes
    worlds: Worlds
    held_out: HeldOutErrors
    signal: Signal


def fit_pilot(counts: Array, cohort: Cohort, key: int, curves: Curves = REAL_CURVES) -> PilotFit:
    """Fit the cohort's rows of `counts`. Batches that coincide with the classes are left in."""
    signal = Signal.of(counts, cohort)
    signal_p = signal.p
    if not cohort.separable:
        cohort = replace(cohort, batches=None)
        signal_p = Signal.of(counts, cohort).p
    random = generator(key)
    expression = Expression.of(counts, cohort)
    contrasts = Contrasts(expression, cohort)
    real = contrasts.of(cohort.labels)
    evidence = Evidence.of(real, contrasts, cohort, random)
    genes = _genes(expression, contrasts, real, evidence, cohort)
    candidates = _candidates(evidence, genes, real, key, random)

    pilot = counts[np.ix_(cohort.rows, genes.gene_ids)].astype(np.float64)
    held_out = HeldOutErrors.of(pilot, cohort, random)
    trials = Trials(genes, pilot.mean(axis=0), random)
    mixings = [squaring(trials.products(candidates.effects(c, genes))) for c in range(len(_POWERS))]
    candidates = replace(candidates, mixings=np.array(mixings))
    heights = curves.pair_heights(held_out, _WORLDS, generator(derive_key(key, "pairs")))
    wanted = curves.through(held_out, contrasts.tree.typical(heights), random)
    small, large = _study_sizes(held_out, genes, cohort)
    worlds = anchor(candidates, genes, trials, wanted, (small, large))
    has_signal = (random.permutation(_WORLDS) + 0.5) / _WORLDS > chance_of_none(signal_p)
    positions = contrasts.tree.positions(distances_of(heights, wanted, large / small))
    worlds = replace(worlds, scales=worlds.scales * has_signal, positions=positions)
    by_ease = np.argsort(wanted.mean(axis=1) * has_signal, kind="stable")
    return PilotFit(genes, worlds.take(by_ease), held_out, signal)


def _candidates(
    evidence: Evidence, genes: Genes, real: Contrast, key: int, random: np.random.Generator
) -> Worlds:
    """Draws of the links' effects. What they are to be made into is still blank."""
    count, links = len(_POWERS), len(genes.links)
    priors = [
        draw_priors(evidence, link, genes.spreads, real.shifts[link], count, random)
        for link in range(links)
    ]
    keys = [derive_key(key, "world", place) for place in range(links * count)]
    shifts = np.stack([each.shifts for each in priors], axis=1)
    return Worlds(
        world_keys=np.reshape(keys, (links, count)).T,
        shares=np.stack([each.shares for each in priors], axis=1),
        effect_sds=np.stack([each.effect_sds for each in priors], axis=1),
        widths=np.stack([each.widths for each in priors], axis=1),
        shifts=shifts / np.sqrt(_real_shares(real)),  # the loadings were shrunk by this
        powers=_POWERS,
        mixings=np.zeros((count, links, links)),
        scales=np.ones(count),
        positions=np.zeros((count, links + 1, links)),
        kappas=np.zeros(count),
    )


def _study_sizes(held_out: HeldOutErrors, genes: Genes, cohort: Cohort) -> tuple[float, float]:
    """The curves count donors. Return as many independent samples as those donors' are worth."""
    each = Donors.of(cohort).per_class
    worth = each / (1 + (each - 1) * float(genes.donor_correlation))
    return SMALL_STUDY * worth, max(LARGE_STUDY, held_out.samples) * worth


def _genes(
    expression: Expression, contrasts: Contrasts, real: Contrast, evidence: Evidence, cohort: Cohort
) -> Genes:
    counting, paths = expression.counting, contrasts.tree.paths
    weights = np.divide(cohort.sizes, len(cohort.rows))
    class_levels = expression.levels + (paths - weights @ paths) @ real.differences
    possible = np.zeros((len(expression.levels), len(SIGMAS)))
    for weight, levels in zip(weights, class_levels, strict=True):
        possible += weight * variances_by_sigma(counting, levels)
    degrees = min(contrasts.degrees, len(cohort.donor_classes) - 1)
    sigmas = moderated_sigmas(real.variances, degrees, expression.levels, possible)
    variances = weights @ look_up(counting.variance, sigmas, class_levels)
    spreads = SIGMAS[sigmas] * np.sqrt(weights @ look_up(counting.slope, sigmas, class_levels) ** 2)
    spreads = np.minimum(spreads, np.sqrt(variances))
    reliabilities = spreads**2 / variances

    clear = reliabilities >= np.median(reliabilities)
    residuals = contrasts.centred[:, clear] / np.sqrt(variances[clear])
    residuals -= real.basis.T @ (real.basis @ residuals)
    return Genes(
        gene_ids=expression.gene_ids,
        levels=expression.levels,
        ceilings=expression.values.max(axis=0) + _HEADROOM,
        sigmas=sigmas,
        variances=variances,
        spreads=spreads,
        loadings=_loadings(real, variances, reliabilities),
        links=contrasts.tree.links,
        z=evidence.z,
        units=evidence.units,
        precisions=spreads / evidence.errors,
        depth_scores=_depth_scores(cohort.library_sizes),
        sigma_table=SIGMAS,
        log_mean_table=counting.log_mean,
        class_shares=weights,
        class_steps=_class_steps(residuals, cohort),
        donor_correlation=np.array(_donor_correlation(residuals, reliabilities[clear], cohort)),
    )


def _depth_scores(library_sizes: Floats) -> Floats:
    """Real depths are often far from log-normal, so studies borrow the shape of the pilot's."""
    logs = np.log(np.maximum(library_sizes, 1))
    if logs.std() < 0.01:  # equalised libraries have no shape to lend
        logs = np.array([NormalDist().inv_cdf(p) for p in np.arange(0.01, 1, 0.02)])
    return (logs - logs.mean()) / logs.std()


def _real_shares(real: Contrast) -> Floats:
    """The share of each eigenvalue that is more than the bulk."""
    return np.maximum(1 - real.bulk / real.eigenvalues, 0.05)


def _loadings(real: Contrast, variances: Floats, reliabilities: Floats) -> Floats:
    """Shrink the loadings to the size they would have without the noise of their estimation."""
    seen = real.loadings / np.sqrt(np.maximum(variances, real.variances))
    shares = _real_shares(real)[:, None]
    signal = shares / reliabilities.mean()
    loadings = seen * np.sqrt(signal / (reliabilities * signal + 1 - shares))
    lengths = np.sqrt(np.sum(loadings**2, axis=0))
    return loadings / np.maximum(lengths / _MOST_SHARED_SD, 1)


def _class_steps(residuals: Floats, cohort: Cohort) -> Indices:
    """The log of each class's SD less the mean, in steps of σ, as far as they exceed chance."""
    log_sds = np.log(np.mean(residuals**2, axis=1) + 1e-9) / 2
    classes = [log_sds[cohort.labels == label] for label in range(cohort.classes)]
    offsets = np.array([logs.mean() - np.log1p(-1 / len(logs)) / 2 for logs in classes])
    offsets -= offsets.mean()
    noise = np.mean(np.divide([logs.var(ddof=1) for logs in classes], cohort.class_donors))
    kept = max(1 - 2 * noise / (offsets.var(ddof=1) + 1e-12), 0)
    return np.rint(offsets * kept / SIGMA_STEP).astype(np.int64)


def _donor_correlation(residuals: Floats, reliabilities: Floats, cohort: Cohort) -> float:
    sizes = cohort.donor_classes.sum(axis=1)
    if sizes.max() == 1:
        return 0.0
    sums = np.eye(len(sizes))[:, cohort.donors] @ residuals
    squares = np.sum(residuals**2) + 1e-12
    correlation = (np.sum(sums**2) / squares - 1) * sizes.sum() / np.sum(sizes * (sizes - 1))
    return float(np.clip(correlation / reliabilities.mean(), 0, 1))
