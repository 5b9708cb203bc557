"""LDA, k-NN, the SVM, logistic regression and the forest against independent implementations."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist
from sklearn.covariance import ledoit_wolf, shrunk_covariance
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from seqplan_workers.classifiers.calibration import fit_sigmoid
from seqplan_workers.classifiers.forest import Forest
from seqplan_workers.classifiers.knn import Knn
from seqplan_workers.classifiers.lda import Lda
from seqplan_workers.classifiers.logistic import Logistic
from seqplan_workers.classifiers.svm import Svm
from tests.workers.classifiers.cases import problem, training_of

SHAPES = [((30, 30), 10), ((24, 13), 1), ((90, 47), 33), ((20, 17), 700)]
shapes = pytest.mark.parametrize(("sizes", "genes"), SHAPES)
weightings = pytest.mark.parametrize("balanced", [True, False])


@weightings
@pytest.mark.parametrize(("sizes", "genes"), SHAPES[:3])
def test_lda_is_plain_lda(sizes, genes, balanced):
    training, new, _ = problem(sizes, genes, balanced=balanced)
    peer = LinearDiscriminantAnalysis().fit(training.values, training.labels)
    expected = peer.decision_function(new) - balanced * np.log(sizes[1] / sizes[0])
    predictor = Lda().fit(training)
    np.testing.assert_allclose(predictor.log_odds(new)[:, 0], expected, atol=1e-9)
    assert not predictor.fallbacks


def test_lda_ignores_a_constant_gene():
    training, new, _ = problem()
    training.values[:, 3] = 0.1
    peer = LinearDiscriminantAnalysis().fit(np.delete(training.values, 3, 1), training.labels)
    expected = peer.decision_function(np.delete(new, 3, 1))
    np.testing.assert_allclose(Lda().fit(training).log_odds(new)[:, 0], expected, atol=1e-9)


@pytest.mark.parametrize(
    ("genes", "shrinkage"), [(10, 0.4), (90, 0.4), (90, None), (39, None), (30, "auto")]
)
def test_shrunk_lda_uses_scikit_learns_covariance(genes, shrinkage):
    training, new, _ = problem((23, 17), genes)
    values, labels = training.values, training.labels
    means = np.array([values[labels == k].mean(axis=0) for k in (0, 1)])
    residuals = values - means[labels.astype(int)]
    if isinstance(shrinkage, float):
        covariance = shrunk_covariance(residuals.T @ residuals / 40, shrinkage)
    else:
        covariance = ledoit_wolf(residuals)[0]
    expected = (new - means.mean(axis=0)) @ np.linalg.solve(covariance, means[1] - means[0])
    predictor = Lda(shrinkage=shrinkage).fit(training)
    np.testing.assert_allclose(predictor.log_odds(new)[:, 0], expected, atol=1e-8)
    assert bool(predictor.fallbacks) == (shrinkage is None)


@pytest.mark.parametrize("k", [1, 3, 4, 15, 35])
@pytest.mark.parametrize(("sizes", "genes"), [SHAPES[0], *SHAPES[2:], ((300, 200), 200)])
def test_knn_votes_as_scikit_learn_does(sizes, genes, k):
    training, new, _ = problem(sizes, genes, new=777, balanced=False, mean=1e4)
    peer = KNeighborsClassifier(k).fit(training.values, training.labels)
    predictor = Knn(k=k).fit(training)
    np.testing.assert_allclose(predictor.probabilities(new)[:, 1], peer.predict_proba(new)[:, 1])
    assert np.array_equal(predictor.classes(new), peer.predict(new))


@pytest.mark.parametrize("genes", [2, 10, 300])
def test_tied_neighbours_go_to_the_lowest_index(genes):
    training, new, _ = problem((31, 12), genes, scale=False, mean=0.3)
    nearest = cdist(new, training.values, "sqeuclidean").argsort(axis=1, kind="stable")[:, :3]
    votes = training.labels[nearest].sum(axis=1)
    expected = votes / 12 / (votes / 12 + (3 - votes) / 31)
    # Scaling blurs the whole-number ties with rounding.
    predictor = Knn().fit(training_of((training.values - 0.3) / 0.7, training.labels))
    np.testing.assert_allclose(predictor.probabilities((new - 0.3) / 0.7)[:, 1], expected)
    assert np.array_equal(predictor.classes((new - 0.3) / 0.7), expected > 0.5)


@pytest.mark.parametrize("classifier", [Knn(), Svm(), Svm(gamma=0.5, cost=100)], ids=repr)
@pytest.mark.parametrize("genes", [3, 10, 200])
def test_single_precision_never_decides_a_sample_on_the_boundary(classifier, genes):
    training, _, _ = problem(genes=genes, mean=1e4)
    predictor = classifier.fit(training)

    def exact(points):
        if classifier.name == "svm":
            return predictor.margins(points)[:, 0] > 0
        return predictor.nearest_labels(points).sum(axis=1) >= 2

    sides = exact(training.values)
    pairs = min(sides.sum(), (~sides).sum())
    low, high = training.values[~sides][:pairs], training.values[sides][:pairs]
    assert pairs > 10
    for _ in range(32):  # bisect, until far closer to the boundary than single precision can tell
        middle = (low + high) / 2
        above = exact(middle)
        assert np.array_equal(predictor.classes(middle), above)
        low[~above], high[above] = middle[~above], middle[above]


@shapes
@weightings
@pytest.mark.parametrize(
    ("kernel", "cost"), [("rbf", 1), ("rbf", 30), ("linear", 1), ("rbf", 0.01)]
)
def test_svm_margins_are_libsvms(sizes, genes, balanced, kernel, cost):
    training, new, _ = problem(sizes, genes, balanced=balanced)
    weight = "balanced" if balanced else None
    peer = SVC(kernel=kernel, C=cost, gamma=1 / genes, class_weight=weight, tol=1e-6)
    expected = peer.fit(training.values, training.labels).decision_function(new)
    predictor = Svm(kernel=kernel, cost=cost).fit(training)
    np.testing.assert_allclose(predictor.margins(new)[:, 0], expected, atol=0.01, rtol=0.01)
    clear = np.abs(expected) > 0.01
    assert np.array_equal(predictor.classes(new)[clear], expected[clear] > 0)


def test_sigest_takes_gamma_from_the_spread_of_distances():
    training, _, _ = problem((60, 60))
    expected = np.mean(1 / np.quantile(pdist(training.values, "sqeuclidean"), [0.1, 0.9]))
    assert Svm(gamma_rule="sigest").fit(training).problem.gamma == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize("shifted", [True, False])
def test_the_sigmoid_minimises_platts_loss(shifted):
    labels = (np.arange(50) < 15).astype(np.int8)
    margins = np.random.default_rng(0).normal(labels - 0.2, 0.7)
    targets = np.where(labels, 16 / 17, 1 / 37)

    def loss(guess):
        log_odds = guess[0] * margins + shifted * guess[1]
        return np.sum(np.logaddexp(0, log_odds) - targets * log_odds)

    found = fit_sigmoid(margins, labels, np.ones(50), shifted)
    np.testing.assert_allclose(found, minimize(loss, [0, 0]).x, atol=1e-4)


@shapes
@weightings
@pytest.mark.parametrize("penalty", [0.01, 1, 300])
def test_ridge_logistic_regression_finds_scikit_learns_optimum(sizes, genes, balanced, penalty):
    training, new, _ = problem(sizes, genes, balanced=balanced)
    weight = "balanced" if balanced else None
    peer = LogisticRegression(C=1 / penalty, class_weight=weight, solver="newton-cg", tol=1e-11)
    expected = peer.fit(training.values, training.labels).decision_function(new)
    found = Logistic(penalty=penalty).fit(training).log_odds(new)[:, 0]
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(("sizes", "genes", "mtry"), [((45, 25), 30, None), ((20, 20), 12, 12)])
def test_the_forest_is_as_accurate_as_scikit_learns(sizes, genes, mtry, any_seeds):
    gaps, distances = [], []
    for seed in any_seeds(4):
        training, new, truth = problem(sizes, genes, 1000, seed, balanced=False, mean=200)
        peer = RandomForestClassifier(300, max_features=mtry or "sqrt", random_state=seed)
        expected = peer.fit(training.values, training.labels).predict_proba(new)[:, 1]
        found = Forest(trees=2000, mtry=mtry).fit(training).probabilities(new)[:, 1]
        gaps.append(np.mean((found > 0.5) == truth) - np.mean((expected > 0.5) == truth))
        distances.append(np.sqrt(np.mean((found - expected) ** 2)))
    assert abs(np.mean(gaps)) < 0.015
    assert max(distances) < 0.5 * np.sqrt(1 / 300 + 1 / 2000) * 1.2  # the noise of the votes


@pytest.mark.parametrize(
    ("genes", "expected"), [(50, [2, 26, 50]), (499, [2, 250, 499]), (500, [2, 31, 500]), (1, [1])]
)
def test_the_forest_can_tune_over_carets_grid(genes, expected):
    grid = Forest(search="caret").candidates(problem(genes=genes)[0])
    assert [candidate.mtry for candidate in grid] == expected


def test_a_slow_svm_problem_reaches_libsvms_solution_through_smaller_ones():
    training, new, _ = problem((250, 150), 30, balanced=False, signal=0.4)
    peer = SVC(kernel="linear", tol=1e-5).fit(training.values, training.labels)
    predictor = Svm(kernel="linear").fit(training)
    np.testing.assert_allclose(predictor.margins(new)[:, 0], peer.decision_function(new), atol=0.02)
    assert not predictor.fallbacks
