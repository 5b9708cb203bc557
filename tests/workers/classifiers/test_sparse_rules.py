"""The elastic net and shrunken centroids, against R's glmnet and pamr and against scikit-learn."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestCentroid

from seqplan_workers.classifiers.centroids import Centroids
from seqplan_workers.classifiers.elastic_net import ElasticNet
from tests.workers.classifiers.cases import problem, training_of

IN_R = json.loads((Path(__file__).parent / "reference" / "sparse_rules.json").read_text())
NEW = np.array(IN_R["new"])


@pytest.mark.parametrize("path", IN_R["glmnet"], ids=lambda p: f"{p['alpha']}-{p['balanced']}")
def test_the_elastic_nets_path_is_glmnets(path):
    training = training_of(IN_R["values"], IN_R["labels"], path["balanced"])
    net = ElasticNet(l1_ratio=path["alpha"])
    grid = net.candidates(training)
    np.testing.assert_allclose([each.penalty for each in grid], path["lambda"], rtol=1e-5)

    alone = [each.fit(training) for each in grid]
    expected = expit(path["log_odds"])
    np.testing.assert_allclose([fit.probabilities(NEW)[:, 1] for fit in alone], expected, atol=2e-3)
    assert [np.count_nonzero(np.abs(fit.slopes) > 1e-9) for fit in alone] == path["genes"]
    along_the_path = np.exp(-net.losses(grid, training, NEW, np.ones(len(NEW), dtype=np.int8)))
    np.testing.assert_allclose(along_the_path, expected, atol=2e-3)


@pytest.mark.parametrize(("l1_ratio", "penalty"), [(1, 0.05), (0.5, 0.02), (0.05, 0.5)])
@pytest.mark.parametrize(("sizes", "genes"), [((60, 25), 6), ((17, 14), 150)])
def test_the_elastic_net_is_scikit_learns(sizes, genes, l1_ratio, penalty):
    training, new, _ = problem(sizes, genes)
    cost = 1 / (penalty * sum(sizes))
    theirs = LogisticRegression(
        C=cost,
        l1_ratio=l1_ratio,
        solver="saga",
        class_weight="balanced",
        tol=1e-8,
        max_iter=10**5,
        random_state=0,
    ).fit(training.values, training.labels)
    ours = ElasticNet(l1_ratio=l1_ratio, penalty=penalty).fit(training)
    np.testing.assert_allclose(
        ours.probabilities(new)[:, 1], theirs.predict_proba(new)[:, 1], atol=2e-3
    )


def test_the_centroids_path_is_pamrs():
    training = training_of(IN_R["values"], IN_R["labels"], balanced=False)
    grid = Centroids().candidates(training)[::-1]
    np.testing.assert_allclose([c.threshold for c in grid], IN_R["pamr"]["threshold"], atol=1e-7)
    found = [each.fit(training).probabilities(NEW)[:, 1] for each in grid]
    np.testing.assert_allclose(found, IN_R["pamr"]["posterior"], atol=1e-7)


@pytest.mark.parametrize("threshold", [0.3, 1.2])
def test_the_centroids_are_scikit_learns(threshold):
    """Its distances leave out the paper's s₀, so they are taken here from its centroids."""
    training, new, _ = problem((31, 12), 40)
    theirs = NearestCentroid(shrink_threshold=threshold).fit(training.values, training.labels)
    sds = theirs.within_class_std_dev_ + np.median(theirs.within_class_std_dev_)
    distances = (((new[:, None] - theirs.centroids_) / sds) ** 2).sum(axis=2)
    found = Centroids(threshold=threshold).fit(training).log_odds(new)[:, 0]
    np.testing.assert_allclose(found, (distances[:, 0] - distances[:, 1]) / 2, atol=1e-10)
