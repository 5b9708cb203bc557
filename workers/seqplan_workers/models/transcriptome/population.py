"""A transcriptome with real abundances, and markers that are as a biologist guesses them."""

import math
from typing import NamedTuple

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.models.negative_binomial.population import FIRST, Population
from seqplan_workers.numerics.draws import normals, uniforms
from seqplan_workers.numerics.elementary import exps, logs
from seqplan_workers.numerics.keys import derive_key

# Half of the genes are active and half barely transcribed: each half's median CPM and log SD.
# At 15,000 genes they give the quantiles of human lymphoblasts and mouse cerebellum.
_ACTIVE, _BARELY_TRANSCRIBED = (36.0, 1.6), (0.13, 2.0)


class Guess(NamedTuple):
    """What a biologist can guess about a study."""

    markers: int
    fold_change: float
    marker_cpm: float
    biological_cv: float


def transcriptome(
    key: int, classes: int, genes: int, guess: Guess, correlation: float
) -> Population:
    """Draw the genes' CPM. Markers are evenly spaced, and high in each class by turns."""
    markers = (2 * np.arange(guess.markers) + 1) * genes // (2 * guess.markers or 1)
    owners = (np.arange(guess.markers) + 1) % classes
    half_change = math.sqrt(guess.fold_change)
    effects = np.where(np.arange(classes)[:, None] == owners, half_change, 1 / half_change)

    abundances = _abundances(key, genes)
    abundances[markers] = 0
    rest = (
        1e6
        - guess.markers * guess.marker_cpm * (half_change + (classes - 1) / half_change) / classes
    )
    means = np.tile(abundances * (rest / math.fsum(abundances)), (classes, 1))
    means[:, markers] = guess.marker_cpm * effects

    # Of a marker's variance ln(1 + CV²), a share is common to its class's; its CV stays the same.
    dispersions = np.full(genes, guess.biological_cv * guess.biological_cv)
    variances = logs(1 + dispersions[markers])
    dispersions[markers] = exps((1 - correlation) * variances) - 1
    loadings = np.zeros((classes - 1, genes))
    loadings[:, markers] = _directions(classes)[:, owners] * np.sqrt(correlation * variances)
    return Population(key, means, dispersions, markers, loadings)


def _directions(classes: int) -> Floats:
    """Score × class: Helmert's unit vectors, which sum to 0.

    A sample thus leans towards one class as far as it leans away from the others.
    """
    steps, labels = np.arange(1, classes)[:, None], np.arange(classes)
    contrasts = np.where(labels == steps, steps, -1 * (labels < steps))
    return contrasts * np.sqrt(classes / ((classes - 1) * steps * (steps + 1)))


def _abundances(key: int, genes: int) -> Floats:
    numbers = np.arange(genes)
    active = uniforms(derive_key(key, "active"), FIRST, numbers)[0] < 0.5
    medians, log_sds = np.where(active[:, None], _ACTIVE, _BARELY_TRANSCRIBED).T
    drawn = medians * exps(log_sds * normals(derive_key(key, "abundance"), FIRST, numbers)[0])
    return -np.sort(-drawn)  # counts are drawn and read faster in order of abundance
