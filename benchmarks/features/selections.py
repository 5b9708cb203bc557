"""Each gene selection, against scikit-learn and plain NumPy."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from sklearn.feature_selection import f_classif

from benchmarks.features.contest import Contest
from benchmarks.features.lab import Lab
from benchmarks.features.peers import moderated_t
from benchmarks.features.sizes import Size, cohort
from benchmarks.features.studies import one_job
from seqplan_workers.arrays import Array, Floats, Labels
from seqplan_workers.samples import HeldSamples
from seqplan_workers.selections import SELECTIONS


def _numpy_t(values: Floats, labels: Labels) -> Floats:
    """r², which ranks genes as t² does, from matrix products."""
    spreads = np.einsum("ij,ij->j", values, values) - values.sum(axis=0) ** 2 / len(values)
    return ((labels - labels.mean()) @ values) ** 2 / spreads


_NAMES = [name for name in SELECTIONS if name != "list"]  # a list leaves nothing to choose
_SCORES = {
    "t-test": {"NumPy": _numpy_t, "scikit-learn": lambda *both: f_classif(*both)[0]},
    "moderated-t": {"NumPy": lambda values, labels: moderated_t(values, labels, values.mean(0))},
    "variance": {"NumPy": lambda values, _: values.var(axis=0)},
}


def _choose(name: str, held: HeldSamples, features: int, markers: Array) -> Array:
    fresh = HeldSamples(held.values(), held.labels)  # which has kept no sums from the last time
    return SELECTIONS[name]().choose(fresh, features, markers)


def _best(score, values: Floats, labels: Labels, features: int) -> Array:
    return np.argpartition(-score(values, labels), features)[:features]


def _expressed(values: Floats) -> Array:
    return np.flatnonzero(values.mean(axis=0) >= 10)


def contests(sizes: Sequence[Size], lab: Lab) -> Iterator[Contest]:
    for size in sizes:
        held, markers = cohort(size), np.arange(size.features)
        for name in _NAMES:
            ours = partial(_choose, name, held, size.features, markers)
            peers = {
                peer: partial(_best, score, held.values(), held.labels, size.features)
                for peer, score in _SCORES.get(name, {}).items()
            }
            if name == "expressed":
                peers = {"NumPy": partial(_expressed, held.values())}
            yield Contest(name, size, f"{size.features} of {size.shape}", size.cells, ours, peers)
        yield one_job(lab, size, selection=_NAMES, classifier="knn")
