import numpy as np
import pytest
from scipy import stats

from seqplan_workers.numerics.binomial import _log_ratio_to_mode, thin
from seqplan_workers.numerics.keys import derive_key


@pytest.mark.parametrize(
    ("reads", "share"),
    [
        *[(1, 0.3), (7, 0.5), (20, 0.93), (60, 0.5), (2_900, 0.01), (2 * 10**9, 1e-8)],  # inverted
        *[(61, 0.5), (310, 0.9), (5_000, 0.01), (10**6, 0.3), (4 * 10**9, 1e-8), (4 * 10**9, 0.7)],
    ],
)
def test_thinned_counts_follow_the_binomial_distribution(reads, share, any_seed):
    key = derive_key(any_seed, reads)
    kept = thin(np.full((20, 10_000), reads), np.full(20, share), key).ravel()
    edges = np.unique(stats.binom.ppf([1e-4, *np.linspace(0.01, 0.99, 40), 1 - 1e-4], reads, share))
    edges = edges[edges < reads]
    expected = np.diff(stats.binom.cdf(edges, reads, share), prepend=0, append=1) * len(kept)
    observed = np.bincount(np.searchsorted(edges, kept), minlength=len(expected))
    assert stats.chisquare(observed, expected).pvalue > 1e-3


@pytest.mark.parametrize(("reads", "share"), [(61, 0.5), (3_100, 0.01), (10**7, 0.2)])
def test_rejection_weighs_a_count_as_scipy_does(reads, share):
    counts = stats.binom.ppf([1e-9, 1e-3, 0.3, 0.5, 0.9, 1 - 1e-9], reads, share)
    mode = np.floor((reads + 1) * share)
    expected = np.log(stats.binom.pmf(counts, reads, share) / stats.binom.pmf(mode, reads, share))
    found = [_log_ratio_to_mode(count, float(reads), share) for count in counts]
    assert found == pytest.approx(expected, abs=1e-8)


def test_each_sample_keeps_its_own_share_and_no_count_grows(any_seed):
    counts = np.random.default_rng(any_seed).negative_binomial(0.3, 0.001, (4, 20_000))
    kept = thin(counts, np.array([0.01, 0.6, 1.0, 3.0]), key=any_seed)
    assert kept.sum(axis=1) / counts.sum(axis=1) == pytest.approx([0.01, 0.6, 1, 1], rel=0.015)
    assert np.all((kept >= 0) & (kept <= counts))
    assert np.array_equal(kept[2:], counts[2:])


@pytest.mark.parametrize("reads", [30, 3_000])
def test_cells_are_independent_and_follow_the_key(reads, any_seed):
    counts, shares = np.full((2, 50_000), reads), np.full(2, 0.2)
    kept = thin(counts, shares, key=any_seed)
    assert np.array_equal(kept, thin(counts, shares, key=any_seed))
    others = [kept[1], np.roll(kept[0], 1), thin(counts, shares, key=any_seed + 1)[0]]
    assert np.abs(np.corrcoef(kept[0], others)[0, 1:]).max() < 0.02


def test_estimated_counts_keep_their_mean(any_seed):
    counts = np.tile([[0.4], [2.75], [900.5]], 100_000)
    kept = thin(counts, np.full(3, 0.25), key=any_seed)
    assert kept.mean(axis=1) == pytest.approx([0.1, 0.6875, 225.125], rel=0.02)
    assert np.array_equal(thin(counts, np.ones(3), key=any_seed), counts)
