import numpy as np
from scipy import special

from seqplan_workers.numerics.elementary import exps, logs
from seqplan_workers.numerics.normal import normal_quantiles


def test_exp_matches_numpy_over_its_whole_range():
    x = np.concatenate([np.linspace(-708, 709, 200_001), np.linspace(-1, 1, 20_001)])
    np.testing.assert_array_max_ulp(exps(x), np.exp(x), 2)


def test_exp_beyond_its_range():
    x = np.array([-np.inf, -1e30, -800, 0, 800, 1e30, np.inf, np.nan])
    np.testing.assert_array_equal(exps(x), [0, 0, 0, 1, np.inf, np.inf, np.inf, np.nan])


def test_log_matches_numpy_over_its_whole_range():
    near_one = 1 + np.geomspace(1e-16, 0.5, 10_000) * [[1], [-1]]
    x = np.concatenate([np.geomspace(2.3e-308, 1e308, 200_001), near_one.ravel()])
    np.testing.assert_array_max_ulp(logs(x), np.log(x), 3)


def test_arguments_are_left_alone():
    x = np.ones((2, 3))
    assert exps(x).shape == logs(x).shape == (2, 3)
    assert (x == 1).all()


def test_normal_quantiles_match_scipy_to_the_last_uniform():
    tail = np.geomspace(2.0**-53, 0.5, 50_000)
    u = np.random.default_rng(0).permutation(np.concatenate([tail, 1 - tail]))
    np.testing.assert_allclose(normal_quantiles(u), special.ndtri(u), rtol=3e-15, atol=1e-16)
