import numpy as np
import pytest
from scipy import special, stats

from seqplan_workers.numerics.draws import poissons, uniforms
from seqplan_workers.numerics.poisson_bounds import (
    LEAST_TAIL,
    NORMAL_ERROR,
    UNPROVED,
    fill_proved_quantiles,
    normal_at,
)


def proved(means, u):
    means, u = (a.ravel() for a in np.broadcast_arrays(means, u))
    counts, spare = np.empty((2, len(u)), np.float32)
    tails = np.where(u < 0.5, u, u - 1)
    fill_proved_quantiles(means.astype(np.float32), tails.astype(np.float32), counts, spare)
    return counts


def test_the_normal_quantile_leaves_half_of_its_bound_for_rounding():
    u = np.geomspace(LEAST_TAIL, 0.4999, 50_000, dtype=float)
    found = np.array([normal_at(tail) for tail in np.float32([*u, *-u])])
    assert np.abs(found - special.ndtri([*u, *1 - u])).max() < NORMAL_ERROR / 2


@pytest.mark.parametrize("nudge", [1e-10, 1e-7, 2e-6, 1.2e-5, 1e-4, 1e-3])
@pytest.mark.parametrize("band", [(0, np.inf), (0, 1.5), (1.5, 6), (20, np.inf)])
def test_no_wrong_count_is_proved_beside_a_step_of_the_distribution(nudge, band):
    means = np.concatenate([np.geomspace(1e-4, 1e6, 2000), np.arange(0.9, 45, 0.013)])
    means = means[(band[0] < means) & (means < band[1]), None]  # each band takes its own methods
    steps = np.floor(means + (np.sqrt(means) + 1) * np.linspace(-4, 4, 40)).clip(0)
    below, at, above = (stats.poisson.cdf(steps + shift, means) for shift in (-1, 0, 1))
    for u, count in (at - nudge, steps), (at + nudge, steps + 1):
        found = proved(means, u).reshape(u.shape)
        checked = (below < u) & (u < above) & (found != UNPROVED)
        np.testing.assert_array_equal(found[checked], count[checked])


def test_nearly_all_counts_of_a_library_are_proved():
    random = np.random.default_rng(0)
    assert np.mean(proved(random.lognormal(2, 3, 10**5), random.random(10**5)) == UNPROVED) < 0.01


def test_nothing_is_proved_beyond_single_precision():
    assert (proved(np.array([np.nan, np.inf, 1e38, 2e7]), 0.3) == UNPROVED).all()


@pytest.mark.parametrize("genes", [1, 63, 64, 1301])
def test_proved_and_other_counts_together_are_the_quantiles_of_their_uniforms(genes):
    samples, genes = np.arange(40), np.arange(genes) * 3
    random = np.random.default_rng(0)
    means, depths = 10 ** random.uniform(-4, 6, (40, len(genes))), random.uniform(0, 2, (40, 1))
    expected = stats.poisson.ppf(uniforms(7, samples, genes), means * depths)
    np.testing.assert_array_equal(poissons(7, samples, genes, means, depths), expected)


def test_genes_in_order_of_abundance_get_the_quantiles_of_their_uniforms_too():
    samples, genes = np.arange(20), np.arange(8000)
    means = np.geomspace(1e5, 1e-3, len(genes)) * np.random.default_rng(0).gamma(
        4, 0.25, (20, 8000)
    )
    expected = stats.poisson.ppf(uniforms(7, samples, genes), means)
    np.testing.assert_array_equal(poissons(7, samples, genes, means), expected)
