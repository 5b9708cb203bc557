import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from seqplan_workers.errors import SpecError
from seqplan_workers.evaluation import Evaluation
from seqplan_workers.models.base import Inputs, Replicate
from seqplan_workers.models.negative_binomial import sampling
from seqplan_workers.models.negative_binomial.model import NegativeBinomial
from seqplan_workers.models.negative_binomial.population import Depth, Population
from seqplan_workers.models.transcriptome.model import Transcriptome
from seqplan_workers.numerics.keys import derive_key

FRESH = Evaluation(test_samples=30)


def draw(model, key=1, evaluation=FRESH):
    return next(model.draw([model], evaluation, Replicate(key, 0.5), Inputs()))[1]


def statistics_as_in_r(model, key):
    training = draw(model, key).training
    population = model.population(derive_key(key, model.name))
    sizes = model.depth().of(population, model._sample_sets(FRESH)[0])
    counts = training.values()
    counts = counts[:, counts.any(axis=0)]
    expected, class_means = np.empty_like(counts), []
    for rows in (training.labels == 0, training.labels == 1):
        class_means.append((counts[rows] / sizes[rows]).mean(axis=0))
        expected[rows] = sizes[rows] * counts[rows].sum(axis=0) / sizes[rows].sum()
    percents = [10, 25, 50, 75, 90, 99]
    return {
        "mean_count": counts.mean(),
        "zero_fraction": (counts == 0).mean(),
        "mean_log1p": np.log1p(counts).mean(),
        "genes_dropped": model.genes - counts.shape[1],
        "genes_without_zero": counts.all(axis=0).sum(),
        "mean_size_factor": sizes.mean(),
        "mean_abs_log_ratio": np.abs(np.diff(np.log(np.add(class_means, 0.5)), axis=0)).mean(),
        "moment_dispersion": ((counts - expected) ** 2 - expected).sum() / (expected**2).sum(),
        **dict(zip([f"q{p}" for p in percents], np.percentile(counts, percents), strict=True)),
    }


@pytest.mark.parametrize("signal", [0, 1])
@pytest.mark.parametrize("dispersion", [0.01, 0.1, 1])
def test_agrees_with_the_simulator_in_r(r_values, dispersion, signal, any_seeds):
    summary = pd.read_csv(r_values / "simulator_summary.csv", index_col="statistic")
    r = summary[(summary.phi == dispersion) & (summary.sdsignal == signal)]
    model = NegativeBinomial(samples=40, genes=500, dispersion=dispersion, signal=signal)
    ours = pd.DataFrame(statistics_as_in_r(model, key) for key in any_seeds(150))
    for name, values in ours.items():
        allowed = 4 * np.hypot(r.se[name], values.sem()) + 0.05 * (name in ("q10", "q25"))
        assert abs(values.mean() - r["mean"][name]) <= allowed, name


@pytest.mark.parametrize(("mean", "dispersion"), [(0.4, 3), (25, 0.1), (4000, 1), (12, 0)])
def test_counts_follow_the_negative_binomial(mean, dispersion, any_seed):
    population = Population(
        any_seed, np.full((2, 200), mean), np.full(200, dispersion), np.arange(0)
    )
    samples = np.arange(200)
    counts = sampling.Sampler(population, [samples]).counts(Depth(1, 1, 0, False), samples, None)
    law = stats.poisson(mean)
    if dispersion:
        law = stats.nbinom(1 / dispersion, 1 / (1 + dispersion * mean))
    spread = np.random.default_rng(any_seed).uniform(law.cdf(counts - 1), law.cdf(counts))
    assert stats.kstest(spread.ravel(), "uniform").pvalue > 1e-3


def test_markers_are_exactly_the_genes_that_differ(any_seed):
    drawn = draw(NegativeBinomial(samples=4, genes=300, dispersion=0, reads="10G"), any_seed)
    counts, labels = drawn.training.values(), drawn.training.labels == 1
    changes = np.log(counts[labels].sum(axis=0) / counts[~labels].sum(axis=0))
    changes -= np.median(changes)
    assert np.abs(np.delete(changes, drawn.markers)).max() < 0.01
    assert changes[drawn.markers].std() == pytest.approx(np.sqrt(2), rel=0.2)


def test_replicates_without_de_genes_say_so(any_seeds):
    draws = [draw(NegativeBinomial(genes=50, de_fraction=0.01), key) for key in any_seeds(600)]
    for drawn in draws:
        assert drawn.notes == ({} if len(drawn.markers) else {"markers": "no DE genes"})
    assert np.mean([bool(drawn.notes) for drawn in draws]) == pytest.approx(0.99**50, abs=0.06)


def test_classes_have_their_exact_shares():
    drawn = draw(NegativeBinomial(samples=37, class_share=0.2), 1, Evaluation(holdout=0.3))
    assert np.bincount(drawn.training.labels).tolist() == [21, 5]
    assert np.bincount(drawn.test.labels).tolist() == [9, 2]
    with pytest.raises(SpecError, match=r"data\.class_share"):
        NegativeBinomial(samples=10, class_share=0.01)


def test_a_holdout_divides_the_same_samples_and_fresh_samples_are_others():
    def rows(*sets):
        return {row.tobytes() for samples in sets for row in samples.values()}

    model = NegativeBinomial(samples=20, genes=40)
    held, fresh = draw(model, 1, Evaluation(holdout=0.3)), draw(model)
    assert rows(held.training, held.test) == rows(fresh.training)
    assert len(rows(fresh.training, fresh.test)) == 50


def test_reads_set_the_library_sizes(any_seed):
    model = NegativeBinomial(samples=400, dispersion=0, reads="250K-300K")
    totals = draw(model, any_seed).training.values().sum(axis=1)
    assert stats.kstest(totals, stats.uniform(250e3, 50e3).cdf).pvalue > 1e-3


def test_the_reads_that_the_published_depth_achieves_are_reported(any_seeds):
    model = NegativeBinomial(samples=10, signal=0.8)
    totals = [draw(model, key).training.values().sum(axis=1).mean() for key in any_seeds(300)]
    assert_allclose(np.mean(totals), model.shape(FRESH, None).reads, rtol=0.03)


@pytest.mark.parametrize("kind", [NegativeBinomial, Transcriptome])
@pytest.mark.parametrize("evaluation", [FRESH, Evaluation(holdout=0.3)])
@pytest.mark.parametrize("held_cells", [0, 10**6])
def test_a_cell_is_the_same_however_it_is_asked_for(kind, evaluation, held_cells, monkeypatch):
    monkeypatch.setattr(sampling, "_MOST_HELD_CELLS", held_cells)
    family = [
        kind(samples=samples, class_share=share, reads=reads, genes=90)
        for samples, share in [(10, 0.5), (37, 0.3), (20, 0.5)]
        for reads in ["1M", "1K-2K"]
    ]
    assert len({model.family() for model in family}) == 1
    together = dict(kind.draw(family, evaluation, Replicate(5, 0.5), Inputs()))
    genes, rows = np.array([89, 2, 40, 6]), slice(1, 3)
    for member, model in enumerate(family):
        alone = draw(model, 5, evaluation)
        for part in ("training", "test"):
            shared, expected = getattr(together[member], part), getattr(alone, part).values()
            assert_array_equal(shared.values(genes, rows), expected[rows, genes])
            assert_array_equal(shared.values(), expected)
            assert_array_equal(shared.values(genes, rows), expected[rows, genes])


def test_each_of_many_classes_has_its_own_effect_on_a_de_gene(any_seed):
    model = NegativeBinomial(samples=5, classes=5, genes=2000, dispersion=0, reads="10G")
    drawn = draw(model, any_seed)
    logs = np.log(drawn.training.values())
    logs -= logs.mean(axis=0)
    logs -= np.median(np.delete(logs, drawn.markers, axis=1), axis=1, keepdims=True)
    assert np.quantile(np.abs(np.delete(logs, drawn.markers, axis=1)), 0.99) < 0.01
    assert_allclose(np.cov(logs[:, drawn.markers]), np.eye(5) - 1 / 5, atol=0.15)
