import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats

from seqplan_service.tables.by_name import TABLES
from seqplan_service.tables.densities import estimate
from support.specs import ragged


def curve(values, bounds=(0, 1), one_sample=0):
    x, density = estimate(np.array(values, dtype=float)[:, None], bounds, one_sample)
    return x[0], density[0]


@pytest.mark.parametrize("shape", [(20, 60), (1, 12), (1, 1), (9, 0.8)])
def test_it_agrees_with_a_reflected_scipy_estimate(shape):
    values = np.random.default_rng(1).beta(*shape, 400)
    width = 0.9 * min(values.std(ddof=1), stats.iqr(values) / 1.349) * len(values) ** -0.2
    kernel = stats.gaussian_kde(values, width / values.std(ddof=1))
    x, density = curve(values)
    expected = kernel(x) + kernel(-x) + kernel(2 - x)
    np.testing.assert_allclose(density, expected, atol=0.004 * expected.max())


@given(st.lists(st.floats(0, 1) | st.sampled_from([0, 0.5, 1]), min_size=1, max_size=30))
def test_any_values_give_a_density_within_the_bounds(values):
    x, density = curve([*values, np.nan])
    assert 0 <= x[0] <= min(values) <= max(values) <= x[-1] <= 1
    assert (np.diff(x) > 0).all()
    assert (density >= 0).all()
    assert np.trapezoid(density, x) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("value", [0, 0.1, 1])
@pytest.mark.parametrize("replicates", [1, 50])
def test_a_constant_is_a_narrow_peak(value, replicates):
    x, density = curve([value] * replicates)
    assert x[-1] - x[0] < 0.02
    assert x[density.argmax()] == pytest.approx(value, abs=1e-4)
    assert np.trapezoid(density, x) == pytest.approx(1)


def test_a_small_test_set_gives_one_hump_and_no_comb(any_seed):
    _, density = curve(np.random.default_rng(any_seed).binomial(12, 0.4, 200_000) / 12)
    assert len(signal.find_peaks(density, height=0.01)[0]) == 1


def test_nor_do_test_sets_of_several_sizes(any_seed):
    rng = np.random.default_rng(any_seed)
    tested = rng.integers(10, 13, 10_000)
    _, density = curve(rng.binomial(tested, 0.2) / tested, one_sample=1 / 11)
    assert len(signal.find_peaks(density, prominence=0.1 * density.max())[0]) == 1


def test_a_lone_outlier_does_not_smear_the_rest():
    x, density = curve([1.0] * 999 + [0.5])
    assert np.trapezoid(density[x > 0.9], x[x > 0.9]) > 0.99


def test_a_metric_may_be_negative(any_seed):
    x, density = curve(np.random.default_rng(any_seed).uniform(-1, 1, 20_000), (-1, 1))
    assert (x[0], x[-1]) == (-1, 1)
    np.testing.assert_allclose(density, 0.5, atol=0.05)


def test_the_table_has_the_right_curve_for_each_cell_with_values():
    results = ragged()
    groups = TABLES["densities"](results).groupby(["scenario", "pipeline", "metric"])
    assert len(groups) == (~np.isnan(results.outcomes.values).all(axis=0)).sum()
    for (scenario, pipeline, metric), rows in groups:
        expected = curve(
            results.values(metric)[:, scenario, pipeline], one_sample=(metric != "auc") / 200
        )
        np.testing.assert_allclose([rows["x"], rows["density"]], expected, atol=1e-9)
