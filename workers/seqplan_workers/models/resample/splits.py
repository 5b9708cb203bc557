"""Stratified splits of a cohort that keep each donor on one side."""

import math

import numpy as np

from seqplan_workers.arrays import Indices
from seqplan_workers.dataset import FEWEST_PER_CLASS
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.models.resample.cohort import Cohort

Split = tuple[Indices, Indices]  # ascending positions in the cohort: training, test

_FEWEST_TO_TRAIN = FEWEST_PER_CLASS - 1
_MATCHING_ATTEMPTS = 200


def stratified_split(
    cohort: Cohort, holdout: float, random: np.random.Generator, samples: int | None = None
) -> Split:
    """Train on what a study of `samples` would train on, and test on all the others.

    The strata are the donors of class 0, of class 1 and of both. Equal streams give nested
    training sets for different `samples`.
    """
    present = cohort.donor_classes > 0
    strata = np.where(present.all(axis=1), 2, present[:, 1])
    order = random.permutation(len(strata))
    available = np.bincount(strata, minlength=3)
    share = 1.0 if samples is None else samples / len(cohort.rows)
    in_study = np.diff(np.round(np.cumsum(available) * share), prepend=0)
    trains = np.zeros(len(strata), dtype=bool)
    for stratum, size in enumerate(in_study):
        count = min(_kept(size, holdout), max(available[stratum] - 1, 1))
        trains[order[strata[order] == stratum][:count]] = True
    if present[trains].sum(axis=0).min() < _FEWEST_TO_TRAIN:
        raise _too_few(samples)
    return np.flatnonzero(trains[cohort.donors]), np.flatnonzero(~trains[cohort.donors])


def matched_split(
    cohort: Cohort, holdout: float, random: np.random.Generator, samples: int | None = None
) -> Split:
    """Split so that, on both sides, each batch gives equally many samples of the two classes.

    Batch then says nothing about class: whatever a classifier makes of it, its expected
    balanced error from that alone is one half.
    """
    donors = cohort.donors
    for _ in range(_MATCHING_ATTEMPTS if cohort.separable else 0):
        turns = random.permutation(len(cohort.donor_classes))[donors]
        pairs = _pairs(cohort, np.arange(len(donors)), turns)
        test = pairs[: max(len(pairs) - _kept(len(pairs), holdout), 1)].ravel()
        # New turns, or the samples that could not be matched early would always be trained on.
        turns = random.permutation(len(cohort.donor_classes))[donors]
        training = _pairs(cohort, np.flatnonzero(~np.isin(donors, donors[test])), turns)
        if samples is not None:
            training = training[: _kept(samples / 2, holdout)]
        if len(training) >= _FEWEST_TO_TRAIN:
            return np.sort(training.ravel()), np.sort(test)
    message = "class and batch cannot be told apart: too few batches hold samples of both classes"
    raise SpecError(Problem("data.batch", message))


def _pairs(cohort: Cohort, positions: Indices, turns: Indices) -> Indices:
    """Pair the classes within each batch as their turns come: pair × class, earliest first."""
    waiting = positions[np.argsort(turns[positions], kind="stable")]
    batches = np.zeros_like(waiting) if cohort.batches is None else cohort.batches[waiting]
    pairs: list[tuple[int, int]] = []
    for batch in np.unique(batches):
        members = waiting[batches == batch]
        pairs += zip(*(members[cohort.labels[members] == label] for label in (0, 1)), strict=False)
    table = np.array(pairs, dtype=np.int64).reshape(-1, 2)
    return table[np.argsort(turns[table].max(axis=1), kind="stable")]


def _kept(size: float, holdout: float) -> int:
    return math.ceil(round(size * (1 - holdout), 9))


def _too_few(samples: int | None) -> SpecError:
    need = f"fewer than {_FEWEST_TO_TRAIN} independent samples of a class to train on"
    if samples is None:
        return SpecError(Problem("evaluation.holdout", f"leaves {need}; lower it"))
    return SpecError(Problem("data.samples", f"{samples} leaves {need}; raise it"))
