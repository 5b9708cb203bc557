"""The screen may skip only genes that the full matrix would not have chosen."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from seqplan_workers.models.gaussian_poisson import enclosures
from seqplan_workers.models.gaussian_poisson.model import GaussianPoisson
from seqplan_workers.numerics import rough
from seqplan_workers.samples import HeldSamples
from seqplan_workers.selections.scores import squared_correlations
from seqplan_workers.selections.t_test import TTest
from tests.workers.models.gaussian_poisson.drawing import draws

ONE_RUN = np.arange(2)


def test_scipy_on_the_full_matrix_chooses_the_same_genes():
    depths = ["latent", "1K-50K", "sage", "500K-550K", "5M-5.05M", "100M"]
    axes = itertools.product([60, 180], depths)
    models = [GaussianPoisson(samples=samples, reads=reads) for samples, reads in axes]
    for drawn in draws(models):
        training = drawn.training
        matrix, labels = training.values(), training.labels == 1
        t = np.abs(stats.ttest_ind(matrix[labels], matrix[~labels]).statistic)
        assert not (training.bounds() < t**2 / (t**2 + len(labels) - 2)).any()
        assert len(training.shortlist_by_t(10)) < 1000
        for features in (1, 10, 200):
            expected = np.sort(np.argsort(-t, kind="stable")[:features])
            np.testing.assert_array_equal(TTest().choose(training, features, None), expected)


@settings(max_examples=150)
@given(
    shared=st.fixed_dictionaries(
        {
            "global_markers": st.sampled_from([0, 3, 90]),
            "subclass_markers": st.sampled_from([0, 7]),
            "high_variance_genes": st.sampled_from([0, 301]),
            "mean0": st.sampled_from([0, -3, 30, -80]),
            "sd0": st.sampled_from([0.6, 0.001, 0.1, 2, 6]),
            "sd1": st.sampled_from([0.6, 0.01, 3]),
            "noise": st.sampled_from([0, 0.05, 1]),
        }
    ),
    gap=st.sampled_from([1, 0, -0.2, 4]),
    scenarios=st.lists(
        st.fixed_dictionaries(
            {
                "samples": st.sampled_from([4, 9, 37, 150]),
                "class_share": st.sampled_from([0.5, 0.2, 0.7]),
                "correlation": st.sampled_from([0, 0.9]),
                "reads": st.sampled_from(
                    [
                        "latent",
                        5,
                        "1-5K",
                        "10K",
                        "55K",
                        "60K",
                        "1-9M",
                        "2-9M",
                        "2M",
                        "9M-9.05M",
                        "10G",
                    ]
                ),
            }
        ),
        min_size=1,
        max_size=4,
    ),
    key=st.integers(0, 2**62),
)
def test_no_gene_ever_exceeds_its_bound(shared, gap, scenarios, key):
    shared = shared | {"genes": 700, "mean1": shared["mean0"] + gap}
    for drawn in draws([GaussianPoisson(**shared, **own) for own in scenarios], key):
        held = HeldSamples(drawn.training.values(), drawn.training.labels)
        assert not (drawn.training.bounds() < squared_correlations(held)).any()
        chosen = TTest().choose(drawn.training, 10, None)
        np.testing.assert_array_equal(chosen, TTest().choose(held, 10, None))


def extreme_cells(most_normal, most_log, error):
    """One sample's rough log means and leading bits, then its uniforms and its furthest means."""
    rng = np.random.default_rng(0)
    u = special.ndtr(rng.uniform(-most_normal, most_normal, 30_000))
    logs = rng.uniform(-11, most_log, len(u)).astype(np.float32)
    means = np.exp(logs + rng.choice([-0.99, 0.99], len(u)) * error)
    return logs[None], (u * 2**32).astype(np.uint32).view(np.int32)[None], u, means


@pytest.mark.parametrize("kind", ["table", "proxy"])
@pytest.mark.parametrize("error", [2**-8, 0.09])
def test_single_cells_are_enclosed_in_the_far_tails_and_at_the_worst_rounding(kind, error):
    logs, bits, u, means = extreme_cells(5.2, 7.5 if kind == "table" else 12, error)
    counts = stats.poisson.ppf(u, means)
    if kind == "table":
        columns, table = enclosures.table_columns(bits), enclosures.count_table(error)
        sums = enclosures.sum_table_entries(logs, columns, np.zeros(1), 1.0, ONE_RUN, table)
        least, squares, most = sums[0]
    else:
        proxy, squares, _ = enclosures.sum_proxies(logs, bits, 0.0, 1.0, np.ones((1, 1)), ONE_RUN)[
            0, 0
        ]
        absolute, relative = enclosures.proxy_distance(error, 300)
        centre, reach = proxy + rough.NORMAL_REACH**2 / 8, absolute + relative * np.abs(proxy)
        least, most = centre - reach, centre + reach
    known = ~np.isnan(squares)
    assert known.mean() > 0.9
    assert ((least <= counts) & (counts <= most))[known].all()


@pytest.mark.parametrize("times", [1.0, 7.0])
@pytest.mark.parametrize("error", [2**-8, 0.09])
def test_single_cells_are_near_their_means_however_far_in_the_tails(error, times):
    logs, bits, u, means = extreme_cells(7.5, 12, error)
    mean, squares, noise = enclosures.sum_means(logs, bits, np.zeros(1), 1.0, ONE_RUN)[0]
    a, b, c = enclosures.distance_from_means(error, times)
    distance = np.abs(stats.poisson.ppf(u, times * means) / times - mean)
    share = distance / (a + b * np.sqrt(squares) + c * np.sqrt(noise))
    assert 0.9 < share.max() <= 1


@pytest.mark.parametrize("reads", ["3M", "10M", "25M"])
def test_most_genes_are_ruled_out_even_without_markers(reads):
    model = GaussianPoisson(samples=180, reads=reads, global_markers=0, subclass_markers=0)
    [drawn] = draws([model])
    assert len(drawn.training.shortlist_by_t(10)) < model.genes / 4


def test_a_count_is_near_the_normal_approximation_as_the_proxy_assumes():
    means, w = np.geomspace(1e-4, 1e5, 300)[:, None], np.linspace(-7.5, 7.5, 151)
    excess = stats.poisson.ppf(special.ndtr(w), means) - (means + np.sqrt(means) * w)
    assert ((excess > -1) & (excess < 1 + w**2 / 4)).all()


def test_a_full_run_cannot_overflow_the_fields_of_the_table():
    table = enclosures.count_table(0.09)[:-2]  # the largest error that a screened model has
    assert (table >> 16 & 0xFFFF).max() * enclosures.LONGEST_RUN < 2**16
    assert (table >> 32).max() * enclosures.LONGEST_RUN < 2**26
