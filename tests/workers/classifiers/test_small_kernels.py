"""Kernels that stand in for library routines, beside those routines."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from seqplan_workers.classifiers import lda
from seqplan_workers.classifiers.base import Training
from seqplan_workers.classifiers.rbf import products_to_rbf


@pytest.mark.parametrize("samples", [1, 16, 17, 50])
def test_half_of_the_products_give_the_whole_rbf_matrix(samples):
    values = np.random.default_rng(0).normal(size=(samples, 5))
    products = values @ values.T
    products_to_rbf(products, 0.3)
    np.testing.assert_allclose(products, rbf_kernel(values, gamma=0.3), rtol=1e-12)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("samples", [9, 13, 61])
@pytest.mark.parametrize("last_gene", ["its own", "constant", "a copy", "the label"])
def test_lda_on_few_genes_agrees_with_lapack(monkeypatch, classes, samples, last_gene):
    labels = (np.arange(samples) % classes).astype(np.int8)
    values = np.random.default_rng(0).normal(labels[:, None], size=(samples, 8))
    odd = {"its own": values[:, -1], "constant": 3, "a copy": values[:, 0], "the label": labels}
    values[:, -1] = odd[last_gene]
    training = Training(np.asfortranarray(values), labels, False, 0, np.arange(8))
    quick = lda.Lda().fit(training)
    monkeypatch.setattr(lda, "_FEW_GENES", 0)
    general = lda.Lda().fit(training)
    np.testing.assert_allclose(quick.log_odds(values), general.log_odds(values), rtol=1e-8)
    assert quick.fallbacks == general.fallbacks
