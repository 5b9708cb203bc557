"""Each classifier against its fastest peer: a fit, then the classes of new samples.

The forest's peer is ydf, from the `benchmarks` extra. Poisson and negative binomial LDA have no
Python library, so theirs are the textbook formulas in NumPy.
"""

import argparse
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.tables import print_table
from benchmarks.timing import cpu_seconds
from seqplan_workers.arrays import Array, Floats, Labels
from seqplan_workers.classifiers import CLASSIFIERS
from seqplan_workers.classifiers.base import Training

Peer = Callable[[Floats, Labels, Floats], Array]


class Shape(NamedTuple):
    negatives: int
    positives: int
    genes: int
    new: int

    def __str__(self) -> str:
        return f"{self.negatives}+{self.positives} × {self.genes:,}, {self.new:,} new"


SHAPES = (
    Shape(24, 13, 5, 100),
    Shape(60, 60, 10, 3000),
    Shape(700, 300, 200, 3000),
    Shape(50, 30, 20_000, 200),
    Shape(24, 13, 60_000, 50),
)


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


def _effects(known: Floats, labels: Labels) -> tuple[Floats, Floats]:
    observed = np.array([known[~labels].sum(axis=0), known[labels].sum(axis=0)])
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
CONTESTS: tuple[tuple[str, dict[str, Any], str, Peer], ...] = (
    ("lda", {}, "scikit-learn", _estimator(LinearDiscriminantAnalysis, priors=[0.5, 0.5])),
    ("knn", {}, "scikit-learn", _estimator(KNeighborsClassifier, n_neighbors=3, algorithm="brute")),
    ("svm", {}, "scikit-learn", _estimator(SVC, gamma="auto", **_BALANCED)),
    ("svm", {"kernel": "linear"}, "scikit-learn", _estimator(SVC, kernel="linear", **_BALANCED)),
    ("logistic", {}, "scikit-learn", _estimator(LogisticRegression, **_BALANCED)),
    (
        "cart",
        {},
        "scikit-learn",
        _estimator(DecisionTreeClassifier, min_samples_leaf=3, **_BALANCED),
    ),
    ("forest", {}, "ydf", ydf_forest),
    ("plda", {}, "NumPy", _numpy_plda),
    ("nblda", {}, "NumPy", _numpy_nblda),
)


def _samples(shape: Shape, scaled: bool) -> tuple[Training, Floats]:
    rng = np.random.default_rng(1)
    labels = np.r_[
        rng.permutation(np.repeat([False, True], shape[:2])), np.arange(shape.new) % 2 == 1
    ]
    shift = 0.6 * np.outer(labels, np.arange(shape.genes) < 10)
    means = rng.lognormal(3.5, 1.5, shape.genes) * np.exp(rng.normal(shift, 0.6))
    known, new = np.split(rng.poisson(means).astype(float), [len(labels) - shape.new])
    if scaled:
        mean, sd = known.mean(axis=0), np.maximum(known.std(axis=0), 1e-3)
        known, new = (np.asfortranarray((values - mean) / sd) for values in (known, new))
    return Training(known, labels[: len(known)], True, 1, np.arange(shape.genes)), new


def _contest(name: str, settings: dict[str, Any], peer: Peer, samples: Any) -> tuple[float, float]:
    classifier = CLASSIFIERS[name](**settings)
    training, new = samples[not classifier.needs_whole_counts]
    small = training.values.size < 10_000  # the first, small shapes warm the peers up
    return (
        cpu_seconds(lambda: classifier.fit(training).classes(new)),
        cpu_seconds(lambda: peer(training.values, training.labels, new), warm_up=small),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the two small shapes only")
    parser.add_argument("--only", nargs="+", choices=CLASSIFIERS, default=list(CLASSIFIERS))
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # peers warn about collinear and empty genes
    rows = []
    for shape in SHAPES[:2] if options.quick else SHAPES:
        samples = {scaled: _samples(shape, scaled) for scaled in (False, True)}
        for name, settings, peer_name, peer in CONTESTS:
            if name in options.only:
                with threadpool_limits(1):
                    ours, theirs = _contest(name, settings, peer, samples)
                rows.append(
                    {
                        "classifier": " ".join([name, *settings.values()]),
                        "samples × genes": str(shape),
                        "seqplan ms": 1e3 * ours,
                        "peer": peer_name,
                        "peer ms": 1e3 * theirs,
                        "times faster": theirs / ours,
                    }
                )
    print_table("Classifiers", sorted(rows, key=lambda row: str(row["classifier"])))


if __name__ == "__main__":
    main()
