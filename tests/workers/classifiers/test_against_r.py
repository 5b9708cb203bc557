"""CART and unpenalised logistic regression against rpart 4.1.19 and glm of R 4.2.2.

R was given the samples of `case`: rpart(y ~ ., cp = 0), pruned at 0.03, and glm(y ~ ., binomial).
"""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from seqplan_workers.classifiers.cart import TOO_FEW_TO_SPLIT, Cart
from seqplan_workers.classifiers.logistic import Logistic
from seqplan_workers.spec.expand import expand
from support import pramana_in_r
from tests.workers.classifiers.cases import problem, training_of

SHAPES = [((28, 28), 50), ((14, 14), 50), ((70, 50), 8), ((120, 90), 6)]
RPART = {"min_split": 20, "min_leaf": 7}


def case(seed):
    return problem(*SHAPES[seed], new=40, seed=seed, balanced=False, mean=1e4, signal=0.6)[:2]


@pytest.mark.parametrize(
    ("seed", "grid", "shares"),
    [
        (0, [16 / 28, 3 / 28, 0], [0.95238095, 0.19230769, 0.19230769, 0.95238095, 0.19230769]),
        (1, [11 / 14, 11 / 28, 0], [0.17647059, 1, 1, 0.17647059, 1]),
        (2, [0.3, 0.24, 0.06], [0.14285714, 0.2, 0.14285714, 0.2, 0.14285714]),
        (3, [34 / 90, 19 / 90, 7 / 180], [0.14444444, 0.94915254, 0.88888889, 0.25641026, 3 / 13]),
    ],
)
def test_cart_is_rpart(seed, grid, shares):
    training, new = case(seed)
    candidates = Cart(search="caret", **RPART).candidates(training)
    np.testing.assert_allclose([candidate.complexity for candidate in candidates], grid)
    found = Cart(complexity=0.03, **RPART).fit(training).probabilities(new)[:, 1]
    np.testing.assert_allclose(found[:5], shares, atol=1e-8)


@pytest.mark.parametrize(("sizes", "noted"), [((10, 9), True), ((10, 10), False)])
def test_a_tree_with_too_few_samples_to_split_says_so(sizes, noted):
    training, _, _ = problem(sizes=sizes)
    assert (TOO_FEW_TO_SPLIT in Cart(min_split=20, min_leaf=7).fit(training).fallbacks) == noted


def test_rparts_node_sizes_never_split_under_twenty_samples():
    training, new, _ = problem((9, 10), balanced=False, signal=3)
    assert set(Cart(**RPART).fit(training).probabilities(new)[:, 1]) == {10 / 19}


@pytest.mark.parametrize("balanced", [True, False])
def test_an_unpruned_tree_is_scikit_learns_even_with_tied_values(balanced):
    training, new, _ = problem((400, 250), 4, balanced=balanced, scale=False, mean=3)
    weight = "balanced" if balanced else None
    peer = DecisionTreeClassifier(min_samples_leaf=25, class_weight=weight, random_state=0)
    expected = peer.fit(training.values, training.labels).predict(new)
    # A complexity of 0 prunes only splits that change no sample's class.
    assert np.array_equal(Cart(complexity=0, min_leaf=25).fit(training).classes(new), expected)


@pytest.mark.parametrize(
    ("seed", "log_odds", "notes"),
    [
        (0, [32.8232268626, -18.4374184051, 45.6229676198, 80.8253953789], ["separated"]),
        (1, [-67.7138018762, -85.9221357111, 106.6068394996, 148.12061807], ["left", "separated"]),
        (2, [-3.1558014489, 3.7304596633, -1.7363455633, -1.0881810978], []),
        (3, [-3.7400340749, 6.999005029, -0.69702445689, -3.113911366], []),
    ],
)
def test_no_penalty_is_glm(seed, log_odds, notes):
    training, new = case(seed)
    predictor = Logistic(penalty=0).fit(training)
    np.testing.assert_allclose(predictor.log_odds(new)[:4, 0], log_odds, rtol=1e-5)
    assert [note.split()[2] for note in predictor.fallbacks] == notes


def test_glm_skips_a_gene_that_earlier_ones_explain():
    training, _ = case(2)
    values = np.insert(training.values, 2, training.values[:, :2].sum(axis=1) + 1, axis=1)
    slopes = Logistic(penalty=0).fit(training_of(values, training.labels, False)).slopes
    np.testing.assert_allclose(
        slopes, np.insert(Logistic(penalty=0).fit(training).slopes, 2, 0, axis=0)
    )


def test_the_preset_has_the_papers_grid():
    study = expand(pramana_in_r.paper_spec())
    assert (len(study.scenarios), len(study.pipelines), study.replicates) == (108, 4, 10)
    assert study.active.all()


def test_the_weak_signal_study_agrees_with_r():
    rows = pramana_in_r.compare("weak signal", pramana_in_r.run_block("weak signal", 8))
    assert [row for row in rows if not row["agrees"]] == []
    assert min(rows[:4], key=lambda row: row["mean rank"])["classifier"] == "logistic"
