"""Putting the test samples through fitted pipelines."""

from collections.abc import Collection, Iterator

import numpy as np

from seqplan_workers.arrays import Array, Floats
from seqplan_workers.classifiers.odds import NO_TRAINING_SAMPLE
from seqplan_workers.engine.features import Features
from seqplan_workers.engine.fitting import Fit
from seqplan_workers.engine.transforming import FittedTransform
from seqplan_workers.errors import FitError
from seqplan_workers.metrics.predictions import Predictions
from seqplan_workers.samples import Samples

# Test samples are drawn this many values at a time, since whole ones can run to gigabytes.
PIECE_VALUES = 1_000_000

_Readers = dict[FittedTransform | None, dict[Features, list[Fit]]]


def predict_all(
    fits: Collection[Fit], test: Samples, with_probabilities: bool
) -> dict[Fit, Predictions | FitError]:
    """Answer for every test sample with every fit. Each piece of the samples is drawn once."""
    readers: _Readers = {}
    for fit in fits:
        readers.setdefault(fit.transform, {}).setdefault(fit.features, []).append(fit)
    whole = any(fit.transform or fit.features.columns is None for fit in fits)
    width = test.genes if whole else max((len(fit.features.genes) for fit in fits), default=1)
    step = max(1, PIECE_VALUES // width)
    ready = {each: each.from_pool(test) for each in readers if each} | {
        None: None if whole else test
    }

    answers: dict[Fit, list[Array]] = {fit: [] for fit in fits}
    calls: dict[Fit, list[Array]] = {fit: [] for fit in fits}  # by a threshold of its own
    failures: dict[Fit, FitError] = {}
    for start in range(0, len(test.labels), step):
        rows = slice(start, min(start + step, len(test.labels)))
        for values, users in _inputs(readers, ready, test, rows):
            for fit in users:
                answer = (
                    fit.predictor.probabilities if with_probabilities else fit.predictor.classes
                )
                try:
                    answers[fit].append(answer(values))
                    if fit.threshold is not None:
                        calls[fit].append(fit.predictor.log_odds(values)[:, 0] > fit.threshold)
                except FitError as failure:
                    failures[fit] = failure
    return {
        fit: failures.get(fit) or _predictions(test, pieces, calls[fit], fit.features.classes)
        for fit, pieces in answers.items()
    }


def _inputs(
    readers: _Readers,
    ready: dict[FittedTransform | None, Samples | None],
    test: Samples,
    rows: slice,
) -> Iterator[tuple[Floats, list[Fit]]]:
    """Yield one piece of the test samples in each form that some fits take.

    `ready` has, for each transform, samples whose genes can be read singly, or None where whole
    samples must be drawn.
    """
    counts = None
    for transform, forms in readers.items():
        if samples := ready[transform]:
            for features, users in forms.items():
                yield features.read(samples, rows), users
            continue
        counts = test.values(None, rows) if counts is None else counts
        if transform is None:
            genes, values = np.arange(test.genes), counts
        else:
            wanted = np.zeros(test.genes, dtype=bool)
            for features in forms:
                wanted[features.genes] = True
            genes = np.flatnonzero(wanted)
            values = transform.frozen.apply(counts, genes)
        for features, users in forms.items():
            takes_all = features.whole or len(features.genes) == len(genes)
            places = None if takes_all else np.searchsorted(genes, features.genes)
            yield features.among(values, places), users


def _predictions(
    test: Samples, pieces: list[Array], calls: list[Array], classes: int
) -> Predictions | FitError:
    answers = pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
    if test.classes > classes:
        return FitError(NO_TRAINING_SAMPLE)
    if answers.ndim == 1:
        return Predictions(test.labels, np.concatenate(calls) if calls else answers, None, classes)
    if np.isnan(answers).any():
        return FitError("the classifier gave no probability for some test samples")
    if calls:
        return Predictions(test.labels, np.concatenate(calls), answers)
    return Predictions.of(test.labels, answers)
