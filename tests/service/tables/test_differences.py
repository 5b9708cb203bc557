"""The intervals of differences. `benchmarks/arbitrary_labels.py` tries them on real samples."""

import numpy as np
import pytest
from scipy import stats

from seqplan_service.tables.differences import difference_table, differences_from
from support.held import made_up, study_of
from support.specs import awkward_dataset, ragged, simulated

PAIR = {"classifier": ["lda", "knn"]}


def on_a_dataset(replicates, **data):
    """Forty samples, of which eight are held out."""
    spec = {"data": {"model": "resample", "dataset": "d", **data}}
    spec["analysis"] = PAIR | {"selection": "t-test", "features": 5}
    study = study_of(spec | {"metrics": "balanced_error"}, {"d": awkward_dataset((20, 20))})
    return made_up(study, replicates)


def runner_up(results):
    return difference_table(results).query("pipeline != best_pipeline").iloc[0]


@pytest.mark.parametrize("replicates", [3, 30])
def test_two_simulated_pipelines_get_the_paired_t_interval(replicates):
    results = simulated(replicates, analysis=PAIR, evaluation={"test_samples": 100_000})
    row, values = runner_up(results), results.values("error")[:, 0]
    expected = stats.ttest_rel(values[:, row.pipeline], values[:, row.best_pipeline])
    assert (row.low, row.high) == pytest.approx(tuple(expected.confidence_interval()), abs=1e-6)


@pytest.mark.parametrize(("pipelines", "tested"), [(2, 200), (2, 8), (6, 200), (6, 8)])
@pytest.mark.parametrize("replicates", [2, 20])
def test_equal_pipelines_seldom_seem_to_differ(replicates, pipelines, tested, any_seed):
    results = simulated(
        replicates,
        {"samples": 20},
        {"features": list(range(1, pipelines + 1))},
        evaluation={"test_samples": tested},
    )
    study = results.study.model_copy(update={"scenarios": results.study.scenarios * 4000})
    del study.__dict__["active"]
    results = made_up(study, replicates)
    values = results.outcomes.values
    values[:] = np.random.default_rng(any_seed).binomial(tested, 0.5, values.shape) / tested
    rivals = difference_table(results).query("pipeline != best_pipeline")
    assert (rivals.low > 0).mean() < 0.05 + 3 * np.sqrt(0.05 * 0.95 / 4000)


def test_more_splits_do_not_make_a_dataset_larger():
    results = on_a_dataset(5000)
    row, values = runner_up(results), results.values("balanced_error")[:, 0]
    variance = np.var(values[:, 0] - values[:, 1], ddof=1) * (1 / 5000 + 8 / 32) + 1 / 40**2
    assert row.high - row.difference == pytest.approx(stats.t.ppf(0.975, 4999) * variance**0.5)
    assert row.low < 0 < row.difference - 10 * row.se


def test_shuffled_labels_are_new_in_every_replicate():
    row = runner_up(on_a_dataset(5000, labels="shuffled"))
    assert row.high - row.difference == pytest.approx(1.96 * row.se, rel=0.01)


def test_pipelines_that_are_flawless_on_few_samples_are_not_known_to_be_equal():
    results = on_a_dataset(100)
    results.outcomes.values[:] = 0
    table = difference_table(results)
    assert table.high.tolist() == pytest.approx([0, stats.t.ppf(0.975, 99) / 40])


def test_one_replicate_gives_no_interval():
    table = difference_table(simulated(1))
    assert table[["low", "high"]].isna().all(axis=None)


@pytest.mark.parametrize("make", [ragged, lambda: on_a_dataset(20)])
def test_a_leaders_differences_are_those_of_the_table(make):
    results = make()
    metric = results.study.metrics[0]
    rows = difference_table(results).query("scenario == 0 and metric == @metric")
    found = differences_from(results, metric, np.array([0]), rows.best_pipeline.iloc[0])
    np.testing.assert_allclose(
        np.transpose(found)[rows.pipeline], rows[["difference", "se", "low", "high"]], atol=1e-12
    )
