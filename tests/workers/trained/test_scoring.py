import numpy as np
import pytest
from scipy.special import expit, softmax
from scipy.stats import binomtest
from sklearn import metrics

from seqplan_workers.arrays import as_labels
from seqplan_workers.trained.scoring import Scoring


def test_each_class_against_scikit_learn_and_scipy():
    random = np.random.default_rng(0)
    truth = as_labels(random.choice(3, 120, p=[0.5, 0.3, 0.2]))
    probabilities = softmax(np.eye(3)[truth] + random.normal(size=(120, 3)), axis=1)
    called = as_labels(probabilities.argmax(axis=1))
    scoring = Scoring(truth, called, probabilities, [1 / 3] * 3)
    balanced = metrics.balanced_accuracy_score(truth, called)
    assert scoring.overall()["balanced_error"].value == pytest.approx(1 - balanced)
    for label, table in enumerate(metrics.multilabel_confusion_matrix(truth, called)):
        (tn, fp), (fn, tp) = table
        found = scoring.of_class(label)
        auc = metrics.roc_auc_score(truth == label, probabilities[:, label])
        assert found["auc"].low < found["auc"].value == pytest.approx(auc)
        shares = {
            "sensitivity": (tp, fn),
            "specificity": (tn, fp),
            "ppv": (tp, fp),
            "npv": (tn, fn),
        }
        for name, (right, wrong) in shares.items():
            test = binomtest(right, right + wrong)
            expected = (test.statistic, *test.proportion_ci())
            assert tuple(dict(found[name]).values()) == pytest.approx(expected)


def test_intervals_cover_the_truth_where_the_classes_are_rarer_than_in_training(any_seed):
    """Scores are N(±1, 1), so their log odds for equal classes are twice the score."""
    random, truth = np.random.default_rng(any_seed), as_labels(np.arange(150) < 30)
    true = {"auc": 0.92135, "balanced_error": 0.15866, "calibration_slope": 1}
    true |= {"observed_over_expected": 1}
    covered = dict.fromkeys(true, 0)
    for _ in range(200):
        scores = random.normal(2.0 * truth - 1)
        probabilities = expit(np.outer(scores, [-2, 2]))
        scoring = Scoring(truth, as_labels(scores > 0), probabilities, [0.5, 0.5])
        found = scoring.overall() | scoring.of_class(1) | scoring.calibration()
        for name in true:
            covered[name] += found[name].low <= true[name] <= found[name].high
    assert min(covered.values()) >= 184, covered  # 92%: two standard errors under 95%


def test_one_class_alone_gives_what_it_can():
    scoring = Scoring(
        as_labels([1, 1]), as_labels([1, 0]), np.array([[0.1, 0.9], [0.6, 0.4]]), [0.5] * 2
    )
    found = scoring.overall() | scoring.of_class(1) | scoring.calibration()
    assert found["sensitivity"].value == 0.5
    assert [found[name].value for name in ("auc", "specificity", "balanced_error")] == [None] * 3
