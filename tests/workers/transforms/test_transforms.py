"""What holds for every transform of counts, and their fallbacks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from seqplan_workers.errors import FitError
from seqplan_workers.transforms import TRANSFORMS, Rlog, Tmm, Vst
from seqplan_workers.transforms.counts import EMPTY_LIBRARY
from seqplan_workers.transforms.size_factors import NO_USABLE_GENE
from seqplan_workers.transforms.tmm import NO_GENE_KEPT
from seqplan_workers.transforms.trend import NO_OVERDISPERSION, TREND_DID_NOT_FIT

GENES = np.arange(150)
every_transform = pytest.mark.parametrize(
    "transform",
    [kind() for kind in TRANSFORMS.values() if kind.needs_whole_counts],
    ids=lambda transform: transform.name,
)


def simulated(samples, dispersion=lambda means: 0.1 + 2 / means, seed=0):
    means = np.geomspace(0.05, 5000, len(GENES))
    random, size = np.random.default_rng([seed, samples]), 1 / dispersion(means)
    means = random.uniform(0.3, 2, (samples, 1)) * means
    return random.negative_binomial(size, size / (size + means)).astype(float)


@every_transform
@pytest.mark.parametrize("scale", [1, 0.37], ids=["whole", "fractional"])
def test_a_new_sample_depends_on_no_other_sample_and_on_no_choice_of_genes(transform, scale):
    frozen, test = transform.fit(simulated(20) * scale), simulated(37) * scale
    training, together = frozen.training.copy(), frozen.apply(test, GENES)
    genes = np.array([149, 0, 70])
    for row in range(len(test)):
        assert_array_equal(frozen.apply(test[[row]], genes)[0], together[row, genes])
    assert_array_equal(frozen.training, training)
    assert frozen.fallbacks == ()


@every_transform
def test_memory_order_and_integer_type_change_nothing(transform):
    def values(arrange):
        training, test = arrange(simulated(9)), arrange(simulated(5))
        frozen = transform.fit(training)
        values = np.vstack([frozen.training, frozen.apply(test, GENES)])
        assert_array_equal(np.vstack([training, test]), np.vstack([simulated(9), simulated(5)]))
        return values

    expected = values(np.ascontiguousarray)
    assert_array_equal(values(np.asfortranarray), expected)
    assert_array_equal(values(lambda counts: counts.astype(np.int32)), expected)
    assert_array_equal(values(lambda counts: counts.repeat(2, axis=1)[:, ::2]), expected)


@every_transform
def test_an_empty_library_is_recorded_and_left_out_of_the_fit(transform):
    counts = simulated(12)
    without, frozen = transform.fit(counts), transform.fit(np.insert(counts, 3, 0, axis=0))
    assert frozen.fallbacks == (EMPTY_LIBRARY,)
    assert_array_equal(np.delete(frozen.training, 3, axis=0), without.training)
    assert_array_equal(without.apply(np.zeros((1, len(GENES))), GENES)[0], frozen.training[3])
    assert without.fallbacks == (EMPTY_LIBRARY,)
    assert frozen.training[3, -1] < without.training[:, -1].min()
    with pytest.raises(FitError, match="no training sample has any reads"):
        transform.fit(np.zeros((4, 5)))


@every_transform
@given(
    arrays(
        float,
        st.tuples(st.integers(3, 7), st.integers(1, 9)),
        elements=st.sampled_from([0, 0, 1e-9, 0.5, 1, 2, 7, 1000, 1e10]),
    )
)
def test_any_counts_give_finite_values(transform, counts):
    counts[:2, 0] += 1
    frozen = transform.fit(counts[:-1])
    assert np.isfinite(frozen.training).all()
    assert np.isfinite(frozen.apply(counts, np.arange(counts.shape[1]))).all()


@pytest.mark.parametrize("kind", [Vst, Rlog])
def test_a_trend_that_does_not_fit_gives_way_to_the_mean(kind):
    counts = simulated(30, dispersion=lambda means: 0.01 * np.sqrt(means))[:, 70:]
    frozen, mean_fit = kind().fit(counts), kind(trend="mean").fit(counts)
    assert (frozen.fallbacks, mean_fit.fallbacks) == ((TREND_DID_NOT_FIT,), ())
    assert_array_equal(frozen.training, mean_fit.training)


@pytest.mark.parametrize("kind", [Vst, Rlog])
def test_counts_that_cannot_give_a_dispersion(kind):
    assert kind().fit(np.tile(GENES, (4, 1))).fallbacks == (NO_OVERDISPERSION,)
    with pytest.raises(FitError, match="two training samples"):
        kind().fit(simulated(1))


def test_a_new_sample_without_the_reference_genes_is_sized_by_its_total():
    training = np.array([[10.0, 20, 0], [40, 80, 0]])
    stranger = np.array([[0.0, 0, 180]])
    vst, tmm = Vst().fit(training), Tmm().fit(training)
    assert_allclose(vst.sizes_of(stranger), [3])
    assert NO_USABLE_GENE in vst.fallbacks
    assert_allclose(tmm.raw_factors(stranger, stranger.sum(axis=1)), [1])
    assert tmm.fallbacks == (NO_GENE_KEPT,)
