import itertools

import numpy as np
import pytest
from scipy import stats

from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.errors import SpecError
from seqplan_workers.evaluation import Evaluation
from seqplan_workers.models.gaussian_poisson import columns, family
from seqplan_workers.models.gaussian_poisson.model import GaussianPoisson
from seqplan_workers.outcomes import Status
from seqplan_workers.spec.expand import expand
from tests.workers.models.gaussian_poisson.drawing import SMALL, draw, draws

ODD_LEVELS = {"mean0": -1, "mean1": 2, "sd0": 0.3, "sd1": 0.5}


def study(data, **rest):
    return expand({"seed": 1, "data": {"model": "gaussian-poisson", **data}, **rest})


def test_markers_have_their_levels_and_blocks(any_seed):
    settings = SMALL | ODD_LEVELS | {"subclasses": 3, "correlation": 0.6}
    training = draw(any_seed, samples=9000, reads="latent", **settings).training
    values, labels = training.values(), training.labels == 1
    subclass = np.where(labels, (np.cumsum(labels) - 1) % 3, -1)
    marks = np.repeat([-1, 0, 1, 2], [7, 6, 6, 6])
    high = labels[:, None] & ((marks < 0) | (subclass[:, None] == marks))
    markers = (values[:, :25] - np.where(high, 2, -1)) / np.where(high, 0.5, 0.3)
    z = np.hstack([markers, (values[:, 45:] + 1) / 0.3])
    assert min(stats.kstest(column, "norm").pvalue for column in z.T) > 1e-4
    blocks = np.repeat(np.arange(23), [5, 2, 5, 1, 5, 1, 5, 1] + [1] * 15)
    expected = 0.6 * (blocks[:, None] == blocks) + 0.4 * np.eye(40)
    np.testing.assert_allclose(np.corrcoef(z.T), expected, atol=4.5 / 9000**0.5)


def test_high_variance_genes_keep_their_share_in_both_classes_and_in_the_test(any_seed):
    settings = SMALL | {"genes": 419, "high_variance_genes": 400, "mean1": 20}
    model = GaussianPoisson(samples=2000, reads="latent", **settings)
    (drawn,) = draws([model], any_seed, test_samples=1000)
    high, test = (part.values(np.arange(19, 419)) > 10 for part in (drawn.training, drawn.test))
    shares = test.mean(axis=0)
    assert stats.kstest(shares, "uniform").pvalue > 1e-3
    for rows in (drawn.training.labels == 1, drawn.training.labels == 0):
        np.testing.assert_allclose(high[rows].mean(axis=0), shares, atol=0.1)


def test_noise_is_an_sd_in_units_of_the_gap_and_is_not_shared_by_a_block(any_seed):
    training = draw(any_seed, samples=8000, reads=1e9, noise=0.2, **SMALL | ODD_LEVELS).training
    logs = np.log(training.values(np.array([0, 1, 59]))[training.labels == 0])
    covariance = np.diag([0.3**2 + 0.6**2] * 3)
    covariance[0, 1] = covariance[1, 0] = 0.8 * 0.3**2
    np.testing.assert_allclose(np.cov(logs.T), covariance, atol=0.03)


@pytest.mark.parametrize("mean", [0.2, 4, 300])
def test_counts_are_poisson_and_independent_of_expression(mean, any_seed):
    settings = SMALL | {"genes": 2000, "samples": 100, "noise": 0, "high_variance_genes": 0}
    settings |= {"global_markers": 0, "subclass_markers": 0}
    counts = draw(any_seed, reads=mean * 2000, **settings).training.values()
    means = mean * np.exp(draw(any_seed, reads="latent", **settings).training.values() - 0.18)
    jitter = np.random.default_rng(any_seed).random(counts.shape)
    u = stats.poisson.cdf(counts, means) - jitter * stats.poisson.pmf(counts, means)
    for cells in (means < mean / 2, means > mean * 2, means > 0):
        assert stats.kstest(u[cells], "uniform").pvalue > 1e-3


@pytest.mark.parametrize(
    ("settings", "low", "high"),
    [
        ({"reads": "1M-3M"}, 1e6, 3e6),
        ({"reads": "1M-3M", "class_share": 0.2, "global_markers": 500, "noise": 0.5}, 1e6, 3e6),
        ({"reads": "sage"}, 2 * 26_100, 3.75 * 26_100),
    ],
)
def test_library_sizes_are_uniform_over_the_range(settings, low, high, any_seed):
    totals = draw(any_seed, samples=150, **settings).training.values().sum(axis=1)
    assert stats.kstest(totals, "uniform", (low, high - low)).pvalue > 0.01
    shape = GaussianPoisson(**settings).shape(Evaluation(test_samples=2), None)
    assert shape.reads == pytest.approx((low + high) / 2, rel=0.005)


@pytest.mark.parametrize("cramped", [False, True])
def test_a_cell_is_the_same_however_and_with_whatever_it_is_asked_for(cramped, monkeypatch):
    if cramped:
        monkeypatch.setattr(columns, "_REMEMBERED_CELLS", 600)
        monkeypatch.setattr(family, "_MOST_BOUNDS", 200)
    axes = itertools.product([11, 40], [0.5, 0.3], ["latent", "sage", "1K-2K"], [0.2, 0.7])
    models = [
        GaussianPoisson(samples=n, class_share=share, reads=reads, correlation=rho, **SMALL)
        for n, share, reads, rho in axes
    ]
    together = draws(models, holdout=0.3)
    alone = [draws([model], holdout=0.3)[0] for model in models]
    rng = np.random.default_rng(0)
    for position in rng.integers(len(models), size=300):
        part = rng.choice(["training", "test"])
        genes = rng.integers(60, size=rng.integers(25))
        rows = rng.choice([slice(None), slice(None), slice(0, 999), slice(1, 3)])
        expected = getattr(alone[position], part).values()[rows][:, genes]
        np.testing.assert_array_equal(
            getattr(together[position], part).values(genes, rows), expected
        )


def test_test_samples_are_fresh_and_follow_the_prevalence():
    model = GaussianPoisson(samples=37, class_share=0.3, reads="latent", **SMALL)
    (drawn,) = draws([model], test_samples=200, prevalence=0.1)
    assert np.bincount(drawn.training.labels).tolist() == [26, 11]
    assert np.bincount(drawn.test.labels).tolist() == [180, 20]
    assert not np.intersect1d(drawn.training.values(), drawn.test.values()).size


def test_results_do_not_depend_on_the_bundle_or_on_the_other_scenarios():
    data = SMALL | {"genes": 900, "samples": [21, 40], "reads": ["latent", 900, "1M"]}
    whole = study(data | {"correlation": [0.1, 0.8]}, evaluation={"test_samples": 200})
    together = run_bundle(Bundle.of(whole, range(12), range(4)))
    for scenario in range(12):
        alone = run_bundle(Bundle.of(whole, [scenario], range(2, 4)))
        np.testing.assert_array_equal(alone.values[:, 0], together.values[2:, scenario])
        np.testing.assert_array_equal(alone.recovered[:, 0], together.recovered[2:, scenario])


@pytest.mark.parametrize(
    "data",
    [
        {"samples": 13},
        {"class_share": 0.15},
        {"subclass_markers": 0, "high_variance_genes": 0},
        {"global_markers": 0},
        {"genes": 39},
        {"reads": 3},
        {"block_size": 1000},
        {"mean1": -2},
        {"mean0": 90, "mean1": 91},
    ],
)
def test_odd_but_valid_settings_run(data):
    outcomes = run_bundle(Bundle.of(study(SMALL | data), [0], range(3)))
    assert (outcomes.status == Status.OK).all()
    assert (outcomes.values < 0.7).all()


@pytest.mark.parametrize(
    ("data", "field", "words"),
    [
        ({"genes": 100}, "data.genes", "at least 2,110"),
        ({"global_markers": 30_000}, "data.genes", "30,000 global_markers"),
        ({"correlation": 1.2}, "data.correlation", "1"),
        ({"correlation": -0.1}, "data.correlation", "0"),
        ({"noise": float("nan")}, "data.noise", "number"),
        ({"noise": 3, "mean1": 4}, "data.noise", "5 or less"),
        ({"reads": "deep"}, "data.reads", "latent or sage"),
        ({"reads": "sage", "mean1": 50, "noise": 0}, "data.reads", "too large"),
        ({"class_share": 0.001}, "data.class_share", "class empty"),
    ],
)
def test_bad_settings_name_the_field_and_the_fix(data, field, words):
    with pytest.raises(SpecError) as refusal:
        study(data)
    (problem,) = refusal.value.problems
    assert problem.field == field
    assert words in problem.message


@pytest.mark.parametrize(
    ("fixed", "field", "values"),
    [
        ({"reads": "latent"}, "noise", [0.1, 0.2]),
        ({"mean1": 0}, "noise", [0.1, 0.2]),
        ({"block_size": 1}, "correlation", [0.1, 0.2]),
        ({"correlation": 0}, "block_size", [1, 3]),
        ({"subclass_markers": 0}, "subclasses", [1, 3]),
    ],
)
def test_settings_without_effect_merge_and_change_no_count(fixed, field, values):
    assert len(study(SMALL | fixed | {field: values}).scenarios) == 1
    assert len(study(SMALL | {field: values}).scenarios) == 2
    first, second = (draw(**SMALL | fixed | {field: value}).training for value in values)
    np.testing.assert_array_equal(first.values(), second.values())
