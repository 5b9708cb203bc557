import numpy as np
import pytest
from scipy import stats

from seqplan_workers.numerics.draws import gammas, normals, poissons, uniforms
from seqplan_workers.numerics.keys import derive_key

SAMPLES, GENES = np.arange(500), np.arange(1000)


def test_the_bits_are_splitmix64():
    def mix(z):
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        return z ^ z >> 31

    step = 0x9E3779B97F4A7C15
    assert mix(step) == 0xE220A8397B1DCDAF  # the generator's first output from seed 0
    bits = mix((mix((mix(7) + 3 * step) % 2**64) + 11 * step) % 2**64)
    assert uniforms(7, [3], [11]).item() == ((bits >> 12) + 0.5) / 2**52


@pytest.mark.parametrize(
    "draw",
    [
        uniforms,
        normals,
        lambda key, samples, genes: gammas(key, samples, genes, 0.1 + genes / 20),
        lambda key, samples, genes: gammas(key, samples, genes, 0.1 + samples[:, None] / 9),
        lambda key, samples, genes: poissons(key, samples, genes, np.outer(samples, genes) / 9),
    ],
)
def test_a_cell_depends_on_its_address_alone(draw):
    whole = draw(3, SAMPLES[:40], GENES[:300])
    samples, genes = np.array([39, 2, 17, 2]), np.arange(299, 0, -7)
    np.testing.assert_array_equal(draw(3, samples, genes), whole[np.ix_(samples, genes)])
    assert (draw(4, SAMPLES[:40], GENES[:300]) != whole).mean() > 0.8
    assert draw(3, samples, genes[:0]).shape == (4, 0)


def test_neighbouring_cells_and_keys_are_independent(any_seed):
    u = uniforms(any_seed, SAMPLES, GENES)
    pairs = [(u[1:], u[:-1]), (u[:, 1:], u[:, :-1]), (u[1:, :-1], u[:-1, 1:])]
    pairs += [
        (u, uniforms(any_seed + 1, SAMPLES, GENES)),
        (u[:, :500], np.roll(u[:, :500].T, 1, 0)),
    ]
    for first, second in pairs:
        boxes = (first * 30).astype(int) * 30 + (second * 30).astype(int)
        assert 1e-4 < stats.chisquare(np.bincount(boxes.ravel())).pvalue < 1 - 1e-4


def test_normals_are_normal_and_so_are_their_sums(any_seed):
    z = normals(any_seed, SAMPLES, GENES)
    for values in (z.ravel(), z.sum(0) / len(SAMPLES) ** 0.5, z.sum(1) / len(GENES) ** 0.5):
        assert stats.kstest(values, "norm").pvalue > 1e-3


@pytest.mark.parametrize("shape", [0.02, 0.3, 0.999, 1, 2.5, 100, 1e8])
def test_gammas_fit_the_distribution_tails_included(shape, any_seed):
    values = gammas(derive_key(any_seed, str(shape)), SAMPLES, GENES, shape).ravel()
    tail = np.geomspace(3e-5, 0.02, 8)
    shares = np.concatenate([tail, np.linspace(0.04, 0.96, 47), 1 - tail[::-1]])
    observed = np.bincount(np.searchsorted(stats.gamma.ppf(shares, shape), values))
    assert stats.chisquare(observed, np.diff([0, *shares, 1]) * len(values)).pvalue > 1e-4
