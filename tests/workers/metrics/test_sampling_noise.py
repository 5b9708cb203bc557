import numpy as np
import pytest
from scipy.special import ndtr

from seqplan_workers.metrics import METRICS
from seqplan_workers.metrics.predictions import Predictions
from seqplan_workers.metrics.sampling_noise import likely_range, without_test_noise


def measured(metric, gaps, sizes, random):
    truth = np.repeat([False, True], sizes)
    scores = (random.standard_normal(len(truth)) + (truth - 0.5) * gap for gap in gaps)
    return np.array([METRICS[metric].compute(Predictions(truth, s > 0, ndtr(s))) for s in scores])


@pytest.mark.parametrize("metric", ["error", "balanced_error", "sensitivity", "specificity", "auc"])
def test_a_small_test_set_spreads_like_a_large_one(metric):
    random = np.random.default_rng(0)
    gaps = random.normal(1.8, 0.35, 3000)
    true = ndtr(gaps / (2**0.5 if metric == "auc" else 2))
    small = measured(metric, gaps, (40, 60), random)
    assert small.std() > 1.15 * true.std()
    corrected = without_test_noise(small, metric, (40, 60))
    assert corrected.std() == pytest.approx(true.std(), rel=0.12)
    assert corrected.mean() == pytest.approx(small.mean())


def test_a_perfect_score_stays_in_the_range():
    errors = np.array([0, 0, 0, 0, 0.005, 0.01, 0.02])
    assert likely_range(errors, "error", (100, 100))[0] == 0
    assert likely_range(1 - errors, "accuracy", (100, 100))[1] == 1
