import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression

from seqplan_workers.metrics import intervals


@pytest.mark.parametrize(("hits", "samples"), [(0, 12), (7, 20), (167, 179), (30, 30)])
def test_a_shares_interval_is_scipys_exact_one(hits, samples):
    expected = binomtest(hits, samples).proportion_ci()
    assert intervals.share_interval(hits, samples) == pytest.approx(tuple(expected))


def test_a_perfect_auc_still_has_an_interval_which_narrows_with_more_samples():
    (few, top), (many, _) = (intervals.auc_interval(1.0, size, size) for size in (10, 100))
    assert 0.5 < few < many < top == 1
    assert intervals.auc_interval(0.0, 10, 10) == pytest.approx((0, 1 - few))


def test_the_calibration_slope_is_that_of_a_logistic_regression(any_seed):
    random = np.random.default_rng(any_seed)
    log_odds = random.normal(-1, 4, 500)
    truth = random.random(500) < expit(0.4 * log_odds + 1)
    fit = LogisticRegression(C=1e12, tol=1e-10).fit(log_odds[:, None], truth)
    slope, low, high = intervals.calibration_slope(log_odds, truth)
    assert slope == pytest.approx(fit.coef_.item(), rel=1e-4)
    assert low < 0.4 < high < 1


@pytest.mark.parametrize("truth", [[0, 0, 1, 1], [1, 1, 0, 0], [0, 0, 0, 0], [1, 1, 1, 1]])
def test_classes_that_do_not_overlap_have_no_slope(truth):
    assert np.isnan(intervals.calibration_slope(np.arange(4.0), np.array(truth, bool))).all()
