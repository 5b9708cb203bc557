import numpy as np
import pytest
from scipy.special import ndtr, softmax

from seqplan_workers.metrics import METRICS, metric_of
from seqplan_workers.metrics.predictions import Predictions
from seqplan_workers.metrics.sampling_noise import likely_range, without_test_noise


def measured(metric, gaps, sizes, random):
    truth = np.repeat([False, True], sizes)
    scores = (random.standard_normal(len(truth)) + (truth - 0.5) * gap for gap in gaps)
    return np.array(
        [METRICS[metric].compute(Predictions.of(truth, ndtr(np.c_[-s, s]))) for s in scores]
    )


@pytest.mark.parametrize("metric", ["error", "balanced_error", "sensitivity", "specificity", "auc"])
def test_a_small_test_set_spreads_like_a_large_one(metric, any_seed):
    random = np.random.default_rng(any_seed)
    gaps = random.normal(1.8, 0.35, 3000)
    true = ndtr(gaps / (2**0.5 if metric == "auc" else 2))
    small = measured(metric, gaps, (40, 60), random)
    assert small.std() > 1.15 * true.std()
    corrected = without_test_noise(small, metric, (40, 60))
    assert corrected.std() == pytest.approx(true.std(), rel=0.12)
    assert corrected.mean() == pytest.approx(small.mean())


@pytest.mark.parametrize("replicates", [25, 200])
def test_a_range_does_not_vanish_where_noise_hides_the_spread(replicates, any_seed):
    random = np.random.default_rng(any_seed)
    seen = random.binomial(300, random.normal(0.1, 0.007, (400, replicates))) / 300
    widths = [np.ptp(likely_range(errors, "error", (150, 150))) for errors in seen]
    true_width = 2 * 1.2816 * 0.007
    assert min(widths) > 0.3 * true_width
    assert true_width * 0.9 < np.mean(widths) < true_width * 1.6


def test_a_perfect_score_stays_in_the_range():
    errors = np.array([0, 0, 0, 0, 0.005, 0.01, 0.02])
    assert likely_range(errors, "error", (100, 100))[0] == 0
    assert likely_range(1 - errors, "accuracy", (100, 100))[1] == 1


@pytest.mark.parametrize("sizes", [(40, 60, 50), (30,) * 6], ids=len)
@pytest.mark.parametrize("name", ["balanced_error", "specificity", "worst_sensitivity", "auc"])
def test_more_classes_vary_between_test_sets_as_declared(name, sizes, any_seed):
    random, metric = np.random.default_rng(any_seed), metric_of(name, len(sizes))
    truth = np.repeat(range(len(sizes)), sizes)
    scores = random.normal(1.3 * np.eye(len(sizes))[truth], 1, (600, len(truth), len(sizes)))
    values = np.array([metric.compute(Predictions.of(truth, p)) for p in softmax(scores, axis=2)])
    assert metric.variance(values, sizes).mean() ** 0.5 == pytest.approx(values.std(), rel=0.2)
