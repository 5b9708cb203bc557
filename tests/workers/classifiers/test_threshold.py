import numpy as np
import pytest
from scipy import stats

from seqplan_workers.classifiers.threshold import Targets, threshold_for

SHAPES = {  # of the controls' scores, and of the cases'
    "normal": (stats.norm(), stats.norm(2.6)),
    "wider cases": (stats.norm(), stats.norm(4, 2)),
    "skewed": (stats.gamma(2, -1.4, 0.7), stats.gumbel_l(3, 0.8)),
}


def achieved(shape, targets, size, seed, studies=300):
    """Study × the true sensitivity and specificity."""
    (controls, cases), random = SHAPES[shape], np.random.default_rng(seed)
    scores = np.hstack([each.rvs((studies, size), random) for each in (controls, cases)])
    cuts = [threshold_for(each, np.arange(2 * size) >= size, targets) for each in scores]
    return np.column_stack([cases.sf(cuts), controls.cdf(cuts)])


@pytest.mark.parametrize("shape", SHAPES)
def test_balancing_the_margins_meets_both_targets_far_more_often_than_aiming_at_one(
    shape, any_seed
):
    both, one = (achieved(shape, Targets(0.9, other), 60, any_seed) for other in (0.8, None))
    assert np.median(one[:, 0]) == pytest.approx(0.9, abs=0.015)
    balanced, aimed = (np.mean((each >= (0.9, 0.8)).all(axis=1)) for each in (both, one))
    assert balanced > 1.5 * aimed


def test_a_specificity_alone_is_aimed_at(any_seed):
    specificities = achieved("skewed", Targets(None, 0.95), 400, any_seed, 30)[:, 1]
    assert specificities.mean() == pytest.approx(0.95, abs=0.01)


@pytest.mark.parametrize(
    "scores", [[-9, -9.1, -9.2, 9, 9.1, 9.2], [0, 0, 0, 1, 1, 1], [0, 1, 2, 1e6, 1e6 + 1, 1e6 + 2]]
)
def test_classes_that_lie_far_apart_are_cut_near_the_middle(scores):
    cut = threshold_for(np.array(scores, float), np.arange(6) >= 3, Targets(0.95, 0.7))
    assert cut == pytest.approx(np.mean(scores), abs=0.1 * np.ptp(scores))
