"""The RBF matrix, against scikit-learn's."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from seqplan_workers.classifiers.rbf import products_to_rbf


@pytest.mark.parametrize("samples", [1, 16, 17, 50])
def test_half_of_the_products_give_the_whole_rbf_matrix(samples):
    values = np.random.default_rng(0).normal(size=(samples, 5))
    products = values @ values.T
    products_to_rbf(products, 0.3)
    np.testing.assert_allclose(products, rbf_kernel(values, gamma=0.3), rtol=1e-12)
