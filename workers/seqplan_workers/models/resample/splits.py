"""Stratified splits of a cohort that keep each donor on one side."""

import math

import numpy as np

from seqplan_workers.arrays import Indices, Mask
from seqplan_workers.dataset import FEWEST_PER_CLASS
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.models.resample.cohort import Cohort, number

Split = tuple[Indices, Indices]  # ascending positions in the cohort: training, test

_FEWEST_TO_TRAIN = FEWEST_PER_CLASS - 1
_ATTEMPTS = 200


def stratified_split(
    cohort: Cohort, holdout: float, random: np.random.Generator, samples: int | None = None
) -> Split:
    """Train on what a study of `samples` would train on, and test on all the others.

    Equal streams give nested training sets for different `samples`.
    """
    given = cohort.donor_classes > 0
    strata = _strata(given)
    available = np.bincount(strata)
    share = 1.0 if samples is None else samples / len(cohort.rows)
    in_study = np.diff(np.round(np.cumsum(available) * share), prepend=0)
    for _ in range(_ATTEMPTS):  # the first serves, unless a class rests on donors of rare kinds
        order = random.permutation(len(strata))
        trains = np.zeros(len(strata), dtype=bool)
        for stratum, size in enumerate(in_study):
            count = min(_kept(size, holdout), max(available[stratum] - 1, 1))
            trains[order[strata[order] == stratum][:count]] = True
        for label in range(given.shape[1]):
            if trains[givers := order[given[order, label]]].all():
                trains[givers[-1]] = False
        if given[trains].sum(axis=0).min() >= _FEWEST_TO_TRAIN:
            return np.flatnonzero(trains[cohort.donors]), np.flatnonzero(~trains[cohort.donors])
    raise _too_few(samples)


def _strata(given: Mask) -> Indices:
    """Number the donors by the classes that they give. Rare mixtures of classes go together."""
    kinds = given @ 2 ** np.arange(given.shape[1])
    _, places, counts = np.unique(kinds, return_inverse=True, return_counts=True)
    rare = (counts[places] < FEWEST_PER_CLASS) & (given.sum(axis=1) > 1)
    return number(np.where(rare, 2 ** given.shape[1], kinds))


def matched_split(
    cohort: Cohort, holdout: float, random: np.random.Generator, samples: int | None = None
) -> Split:
    """Split so that, on both sides, each batch gives equally many samples of every class.

    Batch then says nothing about class: whatever a classifier makes of it, its expected
    balanced error from that alone is that of guessing.
    """
    donors = cohort.donors
    for _ in range(_ATTEMPTS if cohort.matchable else 0):
        turns = random.permutation(len(cohort.donor_classes))[donors]
        sets = _matched_sets(cohort, np.arange(len(donors)), turns)
        test = sets[: max(len(sets) - _kept(len(sets), holdout), 1)].ravel()
        # New turns, or the samples that could not be matched early would always be trained on.
        turns = random.permutation(len(cohort.donor_classes))[donors]
        training = _matched_sets(cohort, np.flatnonzero(~np.isin(donors, donors[test])), turns)
        if samples is not None:
            training = training[: _kept(samples / cohort.classes, holdout)]
        if len(training) >= _FEWEST_TO_TRAIN:
            return np.sort(training.ravel()), np.sort(test)
    cause = (
        "samples cannot be matched" if cohort.separable else "class and batch cannot be told apart"
    )
    raise SpecError(Problem("data.batch", f"{cause}: too few batches hold samples of every class"))


def _matched_sets(cohort: Cohort, positions: Indices, turns: Indices) -> Indices:
    """Match the classes within each batch as their turns come: set × class, earliest first."""
    waiting = positions[np.argsort(turns[positions], kind="stable")]
    batches, classes = cohort.batch_numbers[waiting], cohort.classes
    sets: list[tuple[int, ...]] = []
    for batch in np.unique(batches):
        members = waiting[batches == batch]
        sets += zip(*(members[cohort.labels[members] == k] for k in range(classes)), strict=False)
    table = np.array(sets, dtype=np.int64).reshape(-1, classes)
    return table[np.argsort(turns[table].max(axis=1), kind="stable")]


def _kept(size: float, holdout: float) -> int:
    return math.ceil(round(size * (1 - holdout), 9))


def _too_few(samples: int | None) -> SpecError:
    need = f"fewer than {_FEWEST_TO_TRAIN} independent samples of a class to train on"
    if samples is None:
        return SpecError(Problem("evaluation.holdout", f"leaves {need}; lower it"))
    return SpecError(Problem("data.samples", f"{samples} leaves {need}; raise it"))
