"""The RBF machine's shortcuts."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from seqplan_workers.classifiers.base import Training
from seqplan_workers.classifiers.rbf import products_to_rbf
from seqplan_workers.classifiers.svm import Svm


@pytest.mark.parametrize("samples", [1, 16, 17, 50])
def test_half_of_the_products_give_the_whole_rbf_matrix(samples):
    values = np.random.default_rng(0).normal(size=(samples, 5))
    products = values @ values.T
    products_to_rbf(products, 0.3)
    np.testing.assert_allclose(products, rbf_kernel(values, gamma=0.3), rtol=1e-12)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("calibration", ["margin", "platt"])
def test_scores_are_the_log_odds_times_one_positive_number(classes, calibration):
    labels = (np.arange(48) % classes).astype(np.int8)
    values = np.asfortranarray(np.random.default_rng(0).normal(labels[:, None], size=(48, 5)))
    machine = Svm(calibration=calibration).fit(Training(values, labels, True, 0, np.arange(5)))
    factors = machine.log_odds(values) / machine.scores(values)
    np.testing.assert_allclose(factors, abs(factors[0, 0]), rtol=1e-8)
