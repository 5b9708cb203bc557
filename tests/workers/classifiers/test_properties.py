"""What must hold for every classifier."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import roc_auc_score

from seqplan_workers.classifiers import CLASSIFIERS
from seqplan_workers.classifiers.linear_score import LinearScore
from seqplan_workers.classifiers.odds import probabilities_from
from seqplan_workers.errors import FitError
from tests.workers.classifiers.cases import problem, scaled, training_of

VARIANTS = [
    *((name, {}) for name in CLASSIFIERS if name not in ("forest", "sklearn")),
    ("elastic-net", {"l1_ratio": 1}),
    ("forest", {"trees": 150}),
    ("lda", {"shrinkage": 0.3}),
    ("knn", {"k": 2}),
    ("svm", {"kernel": "linear"}),
    ("svm", {"calibration": "platt", "gamma_rule": "sigest", "search": "caret"}),
    ("logistic", {"penalty": 0}),
    ("cart", {"search": "caret"}),
    ("plda", {"size_factors": "deseq"}),
    ("nblda", {"size_factors": "quantile", "power": "auto"}),
]


@pytest.fixture(params=VARIANTS, ids=lambda variant: f"{variant[0]}{list(variant[1].values())}")
def classifier(request):
    name, settings = request.param
    return CLASSIFIERS[name](**settings)


def problem_for(classifier, **options):
    return problem(scale=classifier.needs_scaling, **options)


def check_answers(classifier, known, labels, new, balanced):
    if classifier.needs_scaling:
        known, new = scaled(known, new)
    training, new = training_of(known, labels, balanced), np.asfortranarray(new)
    predictor = classifier.fit(training)
    probabilities = predictor.probabilities(new)
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert np.array_equal(predictor.classes(new), probabilities.argmax(axis=1))
    grid = classifier.candidates(training)
    assert np.shape(classifier.try_grid(grid, training, new)) == (len(grid), len(new))


@pytest.mark.parametrize("genes", [8, 300])
@pytest.mark.parametrize("sizes", [(30, 30), (41, 12), (9, 20, 14)])
def test_a_sample_is_put_in_its_most_probable_class(classifier, sizes, genes):
    training, new, _ = problem_for(classifier, sizes=sizes, genes=genes)
    predictor = classifier.fit(training)
    probabilities = predictor.probabilities(new)
    assert probabilities.shape == (len(new), len(sizes))
    assert np.array_equal(predictor.classes(new), probabilities.argmax(axis=1))


@pytest.mark.parametrize("sizes", [(30, 30), (9, 20, 14)])
def test_unscaled_log_odds_are_the_log_odds_times_one_positive_number(classifier, sizes):
    training, new, _ = problem_for(classifier, sizes=sizes)
    predictor = classifier.fit(training)
    log_odds, unscaled = predictor.log_odds(new), predictor.unscaled_log_odds(new)
    factor = np.linalg.norm(log_odds) / np.linalg.norm(unscaled)
    np.testing.assert_allclose(factor * unscaled, log_odds, rtol=1e-8)


def test_a_signal_is_learnt(classifier, any_seed):
    training, new, truth = problem_for(classifier, sizes=(40, 40), seed=any_seed, signal=1.3)
    predictor = classifier.fit(training)
    assert np.mean(predictor.classes(new) == truth) > 0.8
    assert np.mean((predictor.probabilities(new)[:, 1] - truth) ** 2) < 0.17


def test_no_signal_averages_an_auc_of_a_half(classifier, any_seeds):
    aucs = []
    for seed in any_seeds(40):
        training, new, truth = problem_for(classifier, sizes=(14, 9), seed=seed, signal=0)
        aucs.append(roc_auc_score(truth, classifier.fit(training).probabilities(new)[:, 1]))
    assert abs(np.mean(aucs) - 0.5) < 4 * np.std(aucs) / np.sqrt(len(aucs))


@pytest.mark.parametrize("genes", [8, 300])
def test_a_new_sample_depends_on_no_other(classifier, genes):
    training, new, _ = problem_for(classifier, genes=genes, new=70)
    together = classifier.fit(training).probabilities(new)
    predictor = classifier.fit(training)
    alone = [predictor.probabilities(np.asfortranarray(row[None]))[0] for row in new]
    np.testing.assert_allclose(alone, together, atol=1e-9)


@pytest.mark.parametrize(("sizes", "genes"), [((100,) * 2, 8), ((20,) * 2, 1000), ((20,) * 8, 30)])
def test_a_fit_keeps_no_more_memory_than_it_declares(classifier, sizes, genes):
    training, *_ = problem_for(classifier, sizes=sizes, genes=genes, signal=0, new=2)
    classifier.fit(training)  # loads the kernels
    tracemalloc.start()
    _predictor = classifier.fit(training)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept <= classifier.kept_bytes(sum(sizes), genes, len(sizes))


def test_inputs_are_left_as_they_were(classifier):
    training, new, _ = problem_for(classifier)
    before = training.values.copy(), training.labels.copy(), new.copy()
    classifier.fit(training).probabilities(new)
    classifier.try_grid(classifier.candidates(training), training, new)
    assert all(map(np.array_equal, before, (training.values, training.labels, new)))


@pytest.mark.parametrize(
    "classifier",
    [v for v in VARIANTS if not issubclass(CLASSIFIERS[v[0]], LinearScore)],
    indirect=True,
)
def test_balancing_finds_more_of_a_rare_class(classifier, any_seeds):
    gains = []
    for seed in any_seeds(6):
        training, new, truth = problem_for(classifier, sizes=(90, 15), seed=seed, signal=0.4)
        found = [
            classifier.fit(replace(training, balanced=balanced)).classes(new)[truth == 1].mean()
            for balanced in (True, False)
        ]
        gains.append(found[0] - found[1])
    assert np.mean(gains) > 0.03


@pytest.mark.parametrize(("sizes", "genes"), [((25, 20), 8), ((25, 20), 120), ((12, 9, 15), 12)])
def test_the_grid_gives_what_separate_fits_give(classifier, sizes, genes):
    training, new, _ = problem_for(classifier, sizes=sizes, genes=genes, new=12)
    grid = classifier.candidates(training)
    separate = [candidate.fit(training).classes(new) for candidate in grid]
    assert np.array_equal(classifier.try_grid(grid, training, new), separate)
    for candidate in grid:
        assert type(classifier)(**candidate.model_dump()).candidates(training) == [candidate]


@pytest.mark.parametrize("name", sorted(CLASSIFIERS.keys() - {"sklearn"}))
def test_every_classifier_has_something_to_tune(name):
    assert len(CLASSIFIERS[name]().candidates(problem(scale=False)[0])) >= 3


COUNTS = np.random.default_rng(0).poisson(9, (12, 40)).astype(float)
ALTERNATE = np.arange(12) % 2 == 1
DEGENERATE = {
    "all zero": (COUNTS * 0, ALTERNATE),
    "all constant": (COUNTS * 0 + 7, ALTERNATE),
    "one gene": (COUNTS[:, :1], ALTERNATE),
    "constant genes": (COUNTS * (np.arange(40) % 9 == 0), ALTERNATE),
    "constant within classes": (np.outer(ALTERNATE, [3.0, 1.0]), ALTERNATE),
    "a lone positive": (COUNTS, np.arange(12) == 3),
    "two negatives": (COUNTS[:, :3], np.arange(12) > 1),
    "three samples": (COUNTS[:3], ALTERNATE[:3]),
    "duplicate genes": (np.tile(COUNTS[:, :2], 3), ALTERNATE),
    "duplicates in both classes": (np.repeat(COUNTS[:6], 2, axis=0), ALTERNATE),
    "an empty sample": (COUNTS * (np.arange(12) > 0)[:, None], ALTERNATE),
    "huge counts": (COUNTS**8, ALTERNATE),
    "three constant classes": (np.outer(np.arange(12) % 3, [3.0, 1.0]), np.arange(12) % 3),
    "four classes of zeros": (COUNTS * 0, np.arange(12) % 4),
    "two a class": (COUNTS, np.arange(12) % 6),
    "duplicates in three classes": (np.repeat(COUNTS[:4], 3, axis=0), np.arange(12) % 3),
}


@pytest.mark.parametrize("case", DEGENERATE)
def test_degenerate_samples_get_proper_answers(classifier, case):
    known, labels = DEGENERATE[case]
    new = np.vstack([known, known[:1] * 0, known[:2] * 1e9 + 1e9])
    for balanced in (True, False):
        check_answers(classifier, known, labels, new, balanced)


@given(
    counts=arrays(
        float, st.tuples(st.integers(6, 11), st.integers(1, 9)), elements=st.integers(0, 3)
    ),
    positives=st.integers(1, 3),
    balanced=st.booleans(),
)
def test_any_sparse_counts_get_proper_answers(counts, positives, balanced):
    labels = np.arange(len(counts) - 2) < positives
    for name, settings in VARIANTS:
        check_answers(CLASSIFIERS[name](**settings), counts[2:], labels, counts, balanced)


@pytest.mark.parametrize("labels", [[0] * 12, [1] * 12, [0, 2] * 6])
def test_a_missing_class_is_refused(classifier, labels):
    with pytest.raises(FitError, match="a class has no training sample"):
        classifier.fit(training_of(COUNTS, labels))


def test_extreme_log_odds_keep_their_order_and_side():
    log_odds = np.array([-1e5, -800, -50, -3, 0, 1e-300, 3, 50, 800, 1e5])
    probabilities = probabilities_from(log_odds[:, None])[:, 1]
    assert (np.diff(probabilities) > 0).all()
    assert np.array_equal(probabilities > 0.5, log_odds > 0)
    np.testing.assert_allclose(probabilities, (1 + np.tanh(log_odds / 2)) / 2, rtol=0, atol=1e-10)
