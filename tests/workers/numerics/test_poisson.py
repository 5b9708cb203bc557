import mpmath
import numpy as np
import pytest
from scipy import special, stats

from seqplan_workers.numerics.draws import poissons
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.numerics.normal import normal_quantiles
from seqplan_workers.numerics.poisson import fill_poisson_quantiles


def quantiles(means, uniforms):
    means, uniforms = (np.array(a, float).ravel() for a in np.broadcast_arrays(means, uniforms))
    counts = np.empty(len(means))
    fill_poisson_quantiles(means, uniforms, normal_quantiles(uniforms), counts)
    return counts


@pytest.mark.parametrize("mean", [0.001, 0.05, 0.99, 1, 3.7, 10, 31, 99.5, 101, 2e3, 1e5, 1e7])
def test_counts_fit_the_distribution_tails_included(mean, any_seed):
    key = derive_key(any_seed, str(mean))
    counts = poissons(key, np.arange(1000), np.arange(2000), mean).ravel()
    tail = np.geomspace(1e-5, 0.02, 8)
    shares = np.concatenate([tail, np.linspace(0.04, 0.96, 47), 1 - tail])
    edges = np.unique(stats.poisson.ppf(shares, mean))
    edges = edges[stats.poisson.sf(edges, mean) * len(counts) > 5]
    expected = np.diff([0, *stats.poisson.cdf(edges, mean), 1]) * len(counts)
    observed = np.bincount(np.searchsorted(edges, counts), minlength=len(expected))
    assert stats.chisquare(observed, expected).pvalue > 1e-4


def test_every_step_of_the_quantile_function_is_in_its_place():
    """Just below P(X ≤ k) the count is k, and just above it k + 1: where an error would show."""
    means = np.concatenate([np.geomspace(1e-3, 1e5, 1500), np.arange(0.9, 40, 0.013)])[:, None]
    steps = np.floor(means + (np.sqrt(means) + 1) * np.linspace(-8.5, 8.5, 120)).clip(0)
    means = np.broadcast_to(means, steps.shape)
    below, above = special.pdtr(steps, means), special.pdtrc(steps, means)
    clear = (below > 2.0**-52) & (above > 1e-14)
    means, steps, below, above = means[clear], steps[clear], below[clear], above[clear]
    step = np.where(below < 0.5, below, 1 - above)
    nudge = np.where(below < 0.5, 1e-9 * below, 1e-9 * above + 2.0**-52)
    np.testing.assert_array_equal(quantiles(means, step - nudge), steps)
    np.testing.assert_array_equal(quantiles(means, step + nudge), steps + 1)


def test_counts_between_the_steps_are_exact():
    rng = np.random.default_rng(1)
    means = 10 ** rng.uniform(-4, 4, 300_000)
    u = special.ndtr(rng.uniform(-8, 6, len(means)))
    counts = quantiles(means, u)
    assert (special.pdtrc(counts, means)[u > 0.5] <= 1 - u[u > 0.5]).all()
    assert (special.pdtr(counts, means)[u <= 0.5] >= u[u <= 0.5]).all()
    assert (special.pdtr(counts - 1, means) < u)[counts > 0].all()


@pytest.mark.parametrize("mean", [1e6 + 0.3, 1e7, 1e9 + 0.5])
@pytest.mark.parametrize("sds", [-7, -2, 0, 1, 5])
def test_steps_at_means_where_scipy_loses_digits(mean, sds):
    count = int(mean + sds * mean**0.5)
    with mpmath.workdps(30):  # P(X ≤ k) is the chance that a Gamma(k + 1) exceeds the mean
        scale = mpmath.loggamma(count + 1)
        points = [mean + mean**0.5 * far for far in (0, 1, 3, 6, 10, 20)]
        step = float(mpmath.quad(lambda x: mpmath.exp(count * mpmath.log(x) - x - scale), points))
    nudge = 1e-8 * min(step, 1 - step)
    assert quantiles(mean, [step - nudge, step + nudge]).tolist() == [count, count + 1]


def test_extreme_means():
    ends = [2.0**-53, 0.5, 1 - 2.0**-53]
    assert quantiles([[0], [5e-324], [1e-200], [1e-17]], ends).tolist() == [0] * 12
    assert quantiles(1e-10, ends).tolist() == [0, 0, 1]
    np.testing.assert_allclose((quantiles(1e16, ends) - 1e16) / 1e8, special.ndtri(ends), atol=1e-6)
    assert np.isnan(quantiles(np.nan, ends)).all()
