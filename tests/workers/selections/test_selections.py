import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from seqplan_workers.errors import FitError
from seqplan_workers.samples import ALL_ROWS, HeldSamples, Samples
from seqplan_workers.selections import SELECTIONS, scores

LABELS = np.arange(23) % 3 == 0


def choose(name, matrix, features, markers=None, labels=LABELS):
    return SELECTIONS[name]().choose(HeldSamples(matrix, labels), features, markers).tolist()


def top(values, count):
    return sorted(np.argsort(-values, kind="stable")[:count].tolist())


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("features", [1, 10, 399, 400, 1000])
def test_choices_match_scipy(order, offset, features):
    rng = np.random.default_rng(features)
    values = rng.normal(size=(23, 400)) * rng.uniform(1, 9, 400)
    matrix = np.array(values + offset, order=order)
    t = stats.ttest_ind(values[LABELS], values[~LABELS]).statistic
    assert choose("t-test", matrix, features) == top(np.abs(t), features)
    assert choose("variance", matrix, features) == top(values.var(axis=0), features)


def test_constant_genes_come_last_and_separating_ones_first():
    noise = np.random.default_rng(0).normal(size=23)
    matrix = np.column_stack([np.zeros(23), np.full(23, 0.1), noise + 9 * LABELS, noise, ~LABELS])
    expected = [[4], [2, 4], [2, 3, 4], [0, 2, 3, 4]]
    assert [choose("t-test", matrix, count) for count in (1, 2, 3, 4)] == expected


@pytest.mark.parametrize("name", ["t-test", "variance"])
def test_the_same_counts_in_another_order_tie_and_the_lowest_index_wins(name):
    rng = np.random.default_rng(1)
    matrix = np.tile(rng.poisson(40, (23, 1)), 50).astype(float)
    for rows in (LABELS, ~LABELS):
        matrix[rows] = rng.permuted(matrix[rows], axis=0)
    assert choose(name, matrix, 4) == [0, 1, 2, 3]


@given(st.lists(st.integers(0, 6), min_size=1, max_size=40), st.integers(1, 45))
def test_highest_is_a_stable_sort(values, count):
    values = np.array(values, dtype=float)
    assert scores.highest(values, count).tolist() == top(values, count)


@pytest.mark.parametrize("name", ["t-test", "variance"])
def test_a_large_drawn_matrix_is_scored_in_blocks(name, monkeypatch):
    matrix = np.random.default_rng(2).normal(size=(23, 100))

    class Drawn(Samples):
        labels, genes = LABELS, 100

        def values(self, genes=None, rows=ALL_ROWS):
            assert len(genes) <= 30
            return matrix[rows, genes]

    monkeypatch.setattr(scores, "_MOST_CELLS", 23 * 30)
    assert SELECTIONS[name]().choose(Drawn(), 7, None).tolist() == choose(name, matrix, 7)


def test_markers_takes_the_first_or_all_there_are():
    matrix, markers = np.zeros((23, 9)), np.array([7, 2, 5])
    assert choose("markers", matrix, 2, markers) == [2, 7]
    assert choose("markers", matrix, 5, markers) == [2, 5, 7]
    with pytest.raises(FitError, match="no true marker"):
        choose("markers", matrix, 2, markers[:0])


def test_none_takes_every_gene():
    assert choose("none", np.zeros((23, 4)), 2) == [0, 1, 2, 3]
