"""Each classifier against its fastest peer: a fit, then the classes of new samples.

The forest's peer is ydf, from the `benchmarks` extra. Poisson and negative binomial LDA have no
Python library, so theirs are the textbook formulas in NumPy. Ridge's peer first scales the genes
as ridge does.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.features.contest import Contest
from benchmarks.features.lab import Lab
from benchmarks.features.peers import by_evidence
from benchmarks.features.sizes import CLASS_SHARE, SMALL, WIDE, Size
from benchmarks.features.studies import one_job
from seqplan_workers.arrays import Array, Floats, Labels, as_labels
from seqplan_workers.classifiers import CLASSIFIERS
from seqplan_workers.classifiers.base import Classifier, Training
from seqplan_workers.classifiers.ridge import USUAL_PENALTY
from seqplan_workers.evaluation import class_sizes

Peer = Callable[[Floats, Labels, Floats], Array]

_MOST_YDF_GENES = 1000  # on tens of thousands it is far slower than scikit-learn


def ydf_forest(known: Floats, labels: Labels, new: Floats, mtry: int | None = None) -> Array:
    """The classes from 500 fully grown trees on one thread."""
    import ydf

    learner = ydf.RandomForestLearner(
        label="label",
        num_trees=500,
        min_examples=1,
        max_depth=-1,
        num_candidate_attributes=mtry or 0,  # 0 is the square root
        compute_oob_performances=False,
        num_threads=1,
    )
    model = learner.train({"genes": known, "label": labels.astype(int)}, verbose=0)
    return model.predict({"genes": new}, num_threads=1) > 0.5


def _estimator(make: Callable[..., Any], **settings: Any) -> Peer:
    return lambda known, labels, new: make(**settings).fit(known, labels).predict(new)


def _ridge(known: Floats, labels: Labels, new: Floats) -> Array:
    middle, scales = by_evidence(known, labels)
    ridge = RidgeClassifier(USUAL_PENALTY, copy_X=False, **_BALANCED)
    return ridge.fit((known - middle) * scales, labels).predict((new - middle) * scales)


def _elastic_net(known: Floats, labels: Labels, new: Floats) -> Array:
    net = LogisticRegression(C=20 / len(known), l1_ratio=0.5, solver="saga", **_BALANCED)
    return net.fit(known, labels).predict(new)


def _effects(known: Floats, labels: Labels) -> tuple[Floats, Floats]:
    observed = np.array([known[labels == label].sum(axis=0) for label in (0, 1)])
    shares = observed.sum(axis=0) / observed.sum()
    return shares, (1 + observed) / (1 + np.outer(observed.sum(axis=1), shares))


def _numpy_plda(known: Floats, labels: Labels, new: Floats) -> Array:
    def misfit(power: float) -> float:
        table = known**power
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
        statistic = np.nansum((table - expected) ** 2 / expected)
        return abs(statistic - (len(known) - 1) * (known.shape[1] - 1))

    power = min(np.linspace(0.01, 1, 50), key=misfit)
    (shares, effects), new = _effects(known**power, labels), new**power
    return (new @ np.log(effects).T - np.outer(new.sum(axis=1), effects @ shares)).argmax(axis=1)


def _numpy_nblda(known: Floats, labels: Labels, new: Floats) -> Array:
    shares, effects = _effects(known, labels)
    means = known.mean(axis=0)
    phi = np.fmax((known.var(axis=0, ddof=1) - means) / means**2, 1e-9)
    scaled = np.outer(new.sum(axis=1), shares * phi)
    scores = [new @ np.log(d) - ((new + 1 / phi) * np.log1p(scaled * d)).sum(1) for d in effects]
    return scores[1] > scores[0]


_BALANCED: dict[str, Any] = {"class_weight": "balanced"}
_PEERS: tuple[tuple[str, dict[str, Any], str, Peer], ...] = (
    ("ridge", {}, "scikit-learn", _ridge),
    ("lda", {}, "scikit-learn", _estimator(LinearDiscriminantAnalysis, priors=[0.5, 0.5])),
    ("knn", {}, "scikit-learn", _estimator(KNeighborsClassifier, n_neighbors=3, algorithm="brute")),
    ("svm", {}, "scikit-learn", _estimator(SVC, gamma="auto", **_BALANCED)),
    ("svm", {"kernel": "linear"}, "scikit-learn", _estimator(SVC, kernel="linear", **_BALANCED)),
    ("logistic", {}, "scikit-learn", _estimator(LogisticRegression, **_BALANCED)),
    ("elastic-net", {"penalty": 0.05}, "scikit-learn", _elastic_net),
    ("centroids", {}, "scikit-learn", _estimator(NearestCentroid)),
    (
        "cart",
        {},
        "scikit-learn",
        _estimator(DecisionTreeClassifier, min_samples_leaf=3, **_BALANCED),
    ),
    ("forest", {}, "scikit-learn", _estimator(RandomForestClassifier, n_estimators=500)),
    ("plda", {}, "NumPy", _numpy_plda),
    ("nblda", {}, "NumPy", _numpy_nblda),
)


def _samples(samples: int, genes: int, new: int) -> dict[bool, tuple[Training, Floats]]:
    """Return training and new samples as counts (True) and standardised (False)."""
    rng = np.random.default_rng(1)
    labels = rng.permutation(
        as_labels(np.repeat([0, 1], class_sizes(samples, (1 - CLASS_SHARE, CLASS_SHARE))))
    )
    shift = 0.6 * np.outer(np.r_[labels, np.arange(new) % 2 == 1], np.arange(genes) < 10)
    means = rng.lognormal(3.5, 1.5, genes) * np.exp(rng.normal(shift, 0.6))
    counts = np.split(rng.poisson(means).astype(float), [samples])
    mean, sd = counts[0].mean(axis=0), np.maximum(counts[0].std(axis=0), 1e-3)
    standard = [np.asfortranarray((values - mean) / sd) for values in counts]
    return {
        whole: (Training(known, labels, True, 1, np.arange(genes)), unknown)
        for whole, (known, unknown) in {True: counts, False: standard}.items()
    }


def _classify(classifier: Classifier, training: Training, new: Floats) -> Labels:
    return classifier.fit(training).classes(new)


def _each(size: Size, samples: int, genes: int, new: int, suffix: str = "") -> Iterator[Contest]:
    inputs = _samples(samples, genes, new)
    known = size, f"{samples:,} × {genes:,}, {new:,} new", samples * genes
    for name, settings, library, peer in _PEERS:
        classifier = CLASSIFIERS[name](**settings)
        training, unknown = inputs[classifier.needs_whole_counts]
        ours = partial(_classify, classifier, training, unknown)
        if name == "forest" and genes <= _MOST_YDF_GENES and find_spec("ydf"):
            library, peer = "ydf", ydf_forest
        peers = {library: partial(peer, training.values, training.labels, unknown)}
        yield Contest(" ".join([name, *map(str, settings.values())]) + suffix, *known, ours, peers)


def contests(sizes: Sequence[Size], lab: Lab) -> Iterator[Contest]:
    for size in sizes:
        yield from _each(size, size.samples, size.features, 100 if size is SMALL else 1000)
        if size is WIDE:
            yield from _each(size, SMALL.samples, size.genes, 50, ", all genes")
        yield one_job(lab, size, classifier=list(CLASSIFIERS))
