import numpy as np
import pytest

from seqplan_workers.metrics import METRICS
from seqplan_workers.models.resample.best_of import corrected_best, covariance_of_means
from seqplan_workers.models.resample.cohort import Cohort


@pytest.mark.parametrize("metric", ["error", "auc"])
def test_the_best_of_equals_is_corrected_to_what_they_all_have(metric, any_seed):
    covariance = 0.05**2 * (np.eye(6) + 0.5)
    means = np.random.default_rng(any_seed).multivariate_normal(np.full(6, 0.5), covariance, 500)
    found = [corrected_best(each, covariance, METRICS[metric]) for each in means]
    assert np.mean(found) == pytest.approx(0.5, abs=3 * np.std(found) / np.sqrt(500))
    assert means.min(axis=1).mean() < 0.45


def test_a_clear_lead_and_copies_of_one_pipeline_need_no_correction():
    error = METRICS["error"]
    assert corrected_best(np.array([0.3, 0.1]), 1e-4 * np.eye(2), error) == pytest.approx(0.1)
    assert corrected_best(np.full(3, 0.1), np.full((3, 3), 0.01), error) == pytest.approx(0.1)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("copies", [1, 3])
def test_a_donors_samples_count_once(copies, classes):
    """If splits never differ, the variance is twice that of a mean of the classes' rates."""
    labels, wrong = np.arange(30) % classes, np.arange(30) < 10
    donors = np.arange(30).repeat(copies)
    cohort = Cohort(np.arange(len(donors)), labels[donors], np.ones(len(donors)), donors)
    answers = np.tile(np.eye(classes)[(labels + wrong) % classes][donors], (4, 1, 1, 1))
    found = covariance_of_means(np.full((4, 1), 1 / 3), answers, cohort, METRICS["balanced_error"])
    assert found.item() == pytest.approx(2 * np.var(wrong[labels == 1], ddof=1) / 30)
