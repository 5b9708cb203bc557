import numpy as np
import pytest

from seqplan_workers.engine.unread import UnreadCells


@pytest.mark.parametrize("count", [1, 4, 7])
@pytest.mark.parametrize("columns", [1, 3])
def test_a_samples_scores_are_those_of_a_copy_whichever_others_come_with_it(count, columns):
    random = np.random.default_rng(0)
    matrix, slopes = random.normal(size=(9, 50)), random.normal(size=(20, columns))
    rows, genes = random.permutation(9)[:count], random.permutation(50)[:20]
    scores = UnreadCells(matrix, rows, genes) @ slopes
    np.testing.assert_allclose(scores, matrix[np.ix_(rows, genes)] @ slopes, rtol=1e-12)
    np.testing.assert_array_equal(UnreadCells(matrix, rows[-1:], genes) @ slopes, scores[-1:])
