"""Each kernel against a slow and obvious version of it."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

from seqplan_workers.transforms import Rlog, Tmm, Vst
from seqplan_workers.transforms.order_statistics import neighbours_at, scratch_for, value_at
from seqplan_workers.transforms.rlog import DAMPED_STEPS, UNSETTLED
from seqplan_workers.transforms.tmm import _upper_quartiles
from tests.workers.transforms.test_transforms import GENES, simulated

VALUES = st.lists(st.floats(0, 1e300) | st.sampled_from([0.0, 1.0, 1 + 2**-52]), min_size=1)


@given(VALUES)
def test_order_statistics(values):
    values = np.abs(values)
    ordered, scratch = [*sorted(values), max(values)], scratch_for(len(values))
    for rank in range(1, len(values) + 1):
        assert neighbours_at(rank, values, scratch) == (ordered[rank - 1], ordered[rank])


def test_weighted_order_statistics():
    random = np.random.default_rng(1)
    values, weights = random.lognormal(size=5000).round(2), random.integers(1, 9, 5000) / 4
    order = values.argsort()
    reached = weights[order].cumsum()
    for rank in [0.1, *reached[::500], *reached[::700] + 0.1, reached[-1]]:
        expected = values[order][reached.searchsorted(rank)]
        assert value_at(rank, values, weights, scratch_for(5000)) == expected
    assert value_at(reached[-1] + 1, values, weights, scratch_for(5000)) == values.max()


@given(st.lists(st.sampled_from([0, 0, 0, 0, 0, 1, 2.5, 9]), max_size=12))
def test_upper_quartile(counts):
    counts = np.array([[*counts, 4.0]])
    assert_allclose(_upper_quartiles(counts), np.quantile(counts, 0.75))


def obvious_tmm(counts, reference):
    total, other_total, both = counts.sum(), reference.sum(), (counts > 0) & (reference > 0)
    x, r = counts[both], reference[both]
    log2 = np.vectorize(math.log2)
    m = log2((x / total) / (r / other_total))
    a = (log2(x / total) + log2(r / other_total)) / 2
    variance = (total - x) / total / x + (other_total - r) / other_total / r
    keep = np.ones(len(x), bool)
    for values, trim in ((m, 0.3), (a, 0.05)):
        first, ranks = math.floor(len(x) * trim) + 1, stats.rankdata(values)
        keep &= (ranks >= first) & (ranks <= len(x) + 1 - first)
    return 2 ** np.average(m[keep], weights=1 / variance[keep]) if keep.any() else 1


@pytest.mark.parametrize("genes", [12, 37, 3000])
@pytest.mark.parametrize("mean", [1.5, 6, 500])
def test_tmm_with_few_and_with_many_ties(genes, mean):
    counts = np.random.default_rng(genes).negative_binomial(2, 2 / (2 + mean), (40, genes)) * 1.0
    frozen = Tmm().fit(counts)
    expected = [obvious_tmm(sample, counts[frozen.reference]) for sample in counts]
    assert_allclose(frozen.factors * frozen.constant, expected, rtol=1e-12)


@pytest.mark.parametrize(("samples", "scale"), [(4, 1), (37, 1), (10, 0.37)])
def test_dispersions_maximise_the_adjusted_likelihood(samples, scale):
    counts = simulated(samples) * scale
    frozen = Vst().fit(counts)
    fitted = np.flatnonzero(frozen.dispersions > 1e-3)[::3]
    assert len(fitted) > 20
    for place in fitted:
        x = counts[:, frozen.with_reads[place]]
        means = np.maximum(frozen.sizes.training * frozen.base_means[place], 0.5)

        def loss(log_alpha, x=x, means=means):
            r = np.exp(-log_alpha)
            terms = special.gammaln(x + r) - special.gammaln(r) - (x + r) * np.log1p(means / r)
            return np.log((means / (1 + means / r)).sum()) / 2 - (terms + x * log_alpha).sum()

        bounds = np.log([1e-4, max(10, samples)])
        best = optimize.minimize_scalar(loss, bounds=bounds, options={"xatol": 1e-7})
        assert_allclose(frozen.dispersions[place], np.exp(best.x), rtol=1e-3)


def with_outliers(samples):
    counts = simulated(samples, dispersion=lambda means: 0.5 + 2 / means)
    for times in np.geomspace(30, 1e6, 100):
        sample = counts[:1].copy()
        sample[0, 100] = round(times * counts[:, 100].mean())
        yield counts[1:], sample


def test_rlog_never_ends_far_above_an_outlying_training_count():
    fallbacks = set()
    for others, sample in with_outliers(400):
        frozen = Rlog(trend="mean").fit(np.vstack([sample, others]))
        assert frozen.training[0, 100] < np.log2(8 * sample[0, 100] / frozen.sizes.training[0])
        fallbacks.update(frozen.fallbacks)
    assert fallbacks == {UNSETTLED, DAMPED_STEPS}


def test_rlog_of_a_new_outlier_is_near_the_optimum_or_noted_as_rough():
    def slope(level, count, size, frozen):
        mean, intercept = size * np.exp(level), frozen.intercepts[frozen.with_reads == 100][0]
        penalty = (level - intercept) / (frozen.prior_variance * np.log(2) ** 2)
        return (count - mean) / (1 + frozen.trend.a0 * mean) - penalty

    damped = rough = 0
    for others, sample in with_outliers(30):
        frozen = Rlog(trend="mean").fit(others)
        value, size = frozen.apply(sample, GENES)[0, 100], frozen.sizes_of(sample)[0]
        assert value < np.log2(8 * sample[0, 100] / size)
        best = optimize.brentq(slope, -5, 40, args=(sample[0, 100], size, frozen)) / np.log(2)
        if DAMPED_STEPS in frozen.fallbacks:
            damped += 1
            assert_allclose(value, best, atol=0.01)
        elif abs(value - best) > 0.5:
            rough += 1
            assert UNSETTLED in frozen.fallbacks
    assert damped > 3
    assert rough > 3


def test_counts_that_vary_less_than_poisson_get_exactly_the_least_dispersion():
    counts = np.random.default_rng(2).poisson(np.geomspace(0.5, 50, 3000), (42, 3000))
    dispersions = Vst().fit(counts * np.linspace(0.9, 1.1, 42)[:, None]).dispersions
    assert (dispersions == 1e-8).mean() > 0.3
    assert not ((dispersions > 1e-8) & (dispersions < 1e-6)).any()
