"""Three and five classes, against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from seqplan_workers.classifiers import CLASSIFIERS
from seqplan_workers.classifiers.cart import PrunedTree
from seqplan_workers.classifiers.folds import stratified_folds
from tests.workers.classifiers.cases import problem, training_of

pytestmark = pytest.mark.parametrize("sizes", [(30, 17, 23), (14, 20, 11, 25, 16)], ids=len)
weightings = pytest.mark.parametrize("weight", ["balanced", None])


def fit(name, training, **settings):
    return CLASSIFIERS[name](**settings).fit(training)


def case(sizes, genes=20, weight=None, **model):
    """The counts are large, so that no two values tie."""
    training, new, _ = problem(sizes, genes, 200, balanced=bool(weight), **{"mean": 1e6} | model)
    return training, (training.values, training.labels), new


def log_odds(scores):
    return scores[:, 1:] - scores[:, :1]


@weightings
def test_lda(sizes, weight):
    training, known, new = case(sizes, weight=weight)
    scores = LinearDiscriminantAnalysis(solver="lsqr").fit(*known).decision_function(new)
    expected = softmax(scores - bool(weight) * np.log(sizes), axis=1)
    np.testing.assert_allclose(fit("lda", training).probabilities(new), expected, atol=1e-9)


def test_shrunk_lda_with_more_genes_than_samples(sizes):
    training, known, new = case(sizes, 150)
    peer = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.4).fit(*known)
    found = fit("lda", training, shrinkage=0.4).log_odds(new)
    np.testing.assert_allclose(found, log_odds(peer.decision_function(new)), atol=1e-8)


@pytest.mark.parametrize(("genes", "k"), [(20, 1), (20, 3), (20, 14), (20, 35), (300, 4)])
def test_knn(sizes, genes, k):
    training, known, new = case(sizes, genes)
    peer, ours = KNeighborsClassifier(k).fit(*known), fit("knn", training, k=k)
    np.testing.assert_allclose(ours.probabilities(new), peer.predict_proba(new))
    assert np.array_equal(ours.classes(new), peer.predict(new))


def test_tied_neighbours_go_to_the_lowest_index(sizes):
    training, (values, labels), new = case(sizes, 4, "balanced", scale=False, mean=0.5)
    nearest = ((new[:, None] - values) ** 2).sum(axis=2).argsort(axis=1, kind="stable")[:, :3]
    votes = np.eye(len(sizes))[labels[nearest]].sum(axis=1) / sizes
    found = fit("knn", training).probabilities(new)
    np.testing.assert_allclose(found, votes / votes.sum(axis=1, keepdims=True))


@weightings
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_svm(sizes, weight, kernel):
    training, known, new = case(sizes, weight=weight)
    peer = SVC(kernel=kernel, gamma="auto", class_weight=weight, decision_function_shape="ovo")
    margins = -peer.set_params(tol=1e-6).fit(*known).decision_function(new)
    ours = fit("svm", training, kernel=kernel)
    np.testing.assert_allclose(ours.margins(new), margins, atol=0.01, rtol=0.01)
    wins = np.floor(peer.set_params(decision_function_shape="ovr").decision_function(new) + 0.5)
    clear = (wins.max(axis=1) == len(sizes) - 1) & (np.abs(margins).min(axis=1) > 0.01)
    assert clear.mean() > 0.75
    assert np.array_equal(ours.classes(new)[clear], peer.predict(new)[clear])


@weightings
@pytest.mark.parametrize(("genes", "penalty"), [(20, 1), (20, 0.01), (200, 30), (2, 0)])
def test_logistic(sizes, weight, genes, penalty):
    training, known, new = case(sizes, genes, weight)
    cost = 1 / penalty if penalty else np.inf
    peer = LogisticRegression(C=cost, class_weight=weight, solver="newton-cg", tol=1e-11)
    expected = log_odds(peer.fit(*known).decision_function(new))
    found = fit("logistic", training, penalty=penalty).log_odds(new)
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(("genes", "l1_ratio", "penalty"), [(20, 0.5, 0.02), (100, 0.9, 0.08)])
def test_elastic_net(sizes, genes, l1_ratio, penalty):
    training, known, new = case(sizes, genes, "balanced")
    peer = LogisticRegression(C=1 / (penalty * sum(sizes)), l1_ratio=l1_ratio, solver="saga")
    peer.set_params(class_weight="balanced", tol=1e-7, max_iter=10**5, random_state=0).fit(*known)
    ours = fit("elastic-net", training, l1_ratio=l1_ratio, penalty=penalty)
    np.testing.assert_allclose(ours.probabilities(new), peer.predict_proba(new), atol=2e-3)


@pytest.mark.parametrize("genes", [20, 1500])
def test_ridge_on_the_weighted_genes(sizes, genes):
    training, (values, labels), new = case((sizes[0],) * len(sizes), genes)
    groups = [values[labels == label] for label in range(len(sizes))]
    variance = np.mean([group.var(axis=0, ddof=1) for group in groups], axis=0)
    moderated = variance + np.sort(variance)[genes // 2]
    scales = np.sqrt((1 + stats.f_oneway(*groups).statistic * variance / moderated) / moderated)
    peer = RidgeClassifier(0.6 * (values * scales).var(axis=0).sum()).fit(values * scales, labels)
    expected = log_odds(peer.decision_function(new * scales)) / 2
    np.testing.assert_allclose(fit("ridge", training).log_odds(new), expected, atol=1e-10)


def test_centroids(sizes):
    """Its distances leave out the paper's s₀, so they are taken here from its centroids."""
    training, known, new = case(sizes)
    peer = NearestCentroid(shrink_threshold=0.6).fit(*known)
    sds = peer.within_class_std_dev_ + np.median(peer.within_class_std_dev_)
    scores = np.log(sizes) - (((new[:, None] - peer.centroids_) / sds) ** 2).sum(axis=2) / 2
    found = fit("centroids", training, threshold=0.6).log_odds(new)
    np.testing.assert_allclose(found, log_odds(scores), atol=1e-10)


@weightings
def test_cart(sizes, weight):
    """Two genes can tie for a split, so the leaves' shares are compared in sorted order."""
    training, known, new = case([8 * size for size in sizes], weight=weight)
    peer = DecisionTreeClassifier(min_samples_split=80, min_samples_leaf=30, class_weight=weight)
    cart = CLASSIFIERS["cart"](min_split=80, min_leaf=30, complexity=0)
    assert np.array_equal(cart.fit(training).classes(new), peer.fit(*known).predict(new))
    unpruned = PrunedTree(cart._grow(training)[0])
    shares = unpruned.probabilities(training.values), peer.predict_proba(training.values)
    np.testing.assert_allclose(*np.sort(shares, axis=1), atol=1e-12)


def test_forest(sizes, any_seed):
    training, known, new = case(sizes, seed=any_seed)
    expected = RandomForestClassifier(300, random_state=any_seed).fit(*known).predict_proba(new)
    found = fit("forest", training, trees=2000).probabilities(new)
    noise = np.sqrt(np.mean(found * (1 - found)) * (1 / 300 + 1 / 2000))  # of the votes
    assert np.sqrt(np.mean((found - expected) ** 2)) < 1.2 * noise


def test_a_leaf_of_identical_samples_shares_its_vote(sizes):
    labels = np.repeat(range(len(sizes)), sizes)
    training = training_of(np.ones((len(labels), 2)), labels, balanced=False)
    found = fit("forest", training).probabilities(training.values[:1])
    np.testing.assert_allclose(found[0], np.divide(sizes, sum(sizes)), atol=0.01)


@pytest.mark.parametrize(
    ("name", "settings", "log_probability"),
    [
        ("plda", {"power": 1}, stats.poisson.logpmf),
        ("nblda", {"dispersion": 0.25}, lambda x, m: stats.nbinom.logpmf(x, 4, 4 / (4 + m))),
    ],
)
def test_count_classifiers_give_the_posterior(sizes, name, settings, log_probability):
    training, (counts, labels), new = case(sizes, scale=False, mean=20)
    shares, scores = counts.sum(axis=0) / counts.sum(), np.tile(np.log(sizes), (len(new), 1))
    for label, score in enumerate(scores.T):
        members = counts[labels == label]
        effects = (1 + members.sum(axis=0)) / (1 + members.sum() * shares)
        score += log_probability(new, np.outer(new.sum(axis=1), shares * effects)).sum(axis=1)
    found = fit(name, training, **settings).log_odds(new)
    np.testing.assert_allclose(found, log_odds(scores), atol=1e-8)


def test_any_estimator_has_its_classes_balanced(sizes):
    training, known, new = case(sizes, weight="balanced")
    votes = KNeighborsClassifier().fit(*known).predict_proba(new) / sizes
    found = fit("sklearn", training, estimator="KNeighborsClassifier").probabilities(new)
    np.testing.assert_allclose(found, votes / votes.sum(axis=1, keepdims=True))
    peer = RidgeClassifier().fit(*known, compute_sample_weight("balanced", training.labels))
    found = fit("sklearn", training, estimator="RidgeClassifier").classes(new)
    assert np.array_equal(found, peer.predict(new))


def test_every_fold_leaves_each_class_to_train_on_however_donors_mix_them(sizes):
    for seed in range(300):
        random = np.random.default_rng(seed)
        labels = np.repeat(range(len(sizes)), random.integers(2, 5, len(sizes))).astype(np.int8)
        donors = np.concatenate([random.choice(7, n, replace=False) for n in np.bincount(labels)])
        folds = stratified_folds(labels, 5, seed, donors)
        assert len({*zip(donors, folds, strict=True)}) == len({*donors})
        assert all(np.ptp(folds[labels == label]) for label in range(len(sizes)))
