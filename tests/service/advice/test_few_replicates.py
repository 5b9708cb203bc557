"""What lets a plan do with few replicates on its grid."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from seqplan_service.advice.between import filled_in
from seqplan_service.advice.menu import POINT, Menu
from seqplan_service.tables.statistics import evenly_spread_se
from seqplan_service.tables.summary import summarise
from seqplan_workers.models.base import Replicate
from seqplan_workers.spec.advice import AdviceRequest
from support.held import Held, computed
from support.truths import Family, simulated
from tests.service.advice.known import Job, mean_error


@pytest.mark.parametrize("first", [0, 1_000_000_000])
@pytest.mark.parametrize("count", [8, 40, 141])
def test_any_run_of_replicates_covers_the_quantiles_evenly(first, count, any_seed):
    quantiles = [Replicate.of(any_seed, first + number).quantile for number in range(count)]
    places = np.sort(quantiles) * count
    assert np.abs(places - np.arange(count) - 0.5).max() < np.log(count)  # not √count, as by chance


def test_one_replicates_quantile_is_uniform_over_seeds():
    quantiles = np.sort([Replicate.of(seed, 7).quantile for seed in range(2000)])
    assert np.abs(quantiles - np.linspace(0, 1, 2000)).max() < 0.05


def test_the_stated_standard_error_is_the_real_one(any_seed):
    random, means, stated = np.random.default_rng(any_seed), [], []
    for seed in random.integers(2**31, size=1500):
        quantiles = Replicate.quantiles(seed, np.arange(40))
        values = 0.2 + 0.06 * norm.ppf(0.01 + 0.98 * quantiles) + random.normal(0, 0.03, 40)
        means.append(values.mean())
        stated.append(evenly_spread_se(values, quantiles))
    assert np.sqrt(np.mean(np.square(stated))) == pytest.approx(np.std(means), rel=0.1)


def test_replicates_without_a_value_are_passed_over():
    values = np.array([[3.0, np.nan], [np.nan, np.nan], [1.0, 5.0], [7.0, np.nan]])
    found = evenly_spread_se(values, np.array([0.5, 0.3, 0.1, 0.9]))
    np.testing.assert_allclose(found, [np.sqrt((2**2 + 4**2) / (2 * 3 * 2)), np.nan])


def test_a_pilots_replicates_are_worth_more_than_independent_ones(any_seed):
    pilot = simulated(Family(20, 1.5, hidden_share=0.3), any_seed, samples=24, genes=200)
    data = {"model": "pilot", "dataset": "d", "samples": 80}
    analysis = {"transform": "log-cpm", "selection": "expressed", "classifier": "ridge"}
    spec = {"seed": any_seed, "replicates": 200, "data": data, "analysis": analysis}
    summary = summarise(computed(spec, {"d": pilot}), "balanced_error")
    assert (summary.sd / summary.se).item() ** 2 > 1.5 * 200


def test_percentiles_of_few_replicates_come_nearer_the_truth(any_seed):
    job = Job({"model": "transcriptome", "reads": ["1M", "3M", "10M", "30M"]})
    study, random = job.study, np.random.default_rng(any_seed)
    means = np.array([[mean_error(s, p) for p in study.pipelines] for s in study.scenarios])
    outcomes, misses = job.run(study.scenarios, range(2), 30), []
    for _ in range(12):
        # Cells share most of their luck, as a job's scenarios share their samples.
        luck = random.normal(0, 0.03, (30, 1, 1))
        values = random.binomial(100, (means + luck).clip(0, 1))[..., None] / 100
        menu = Menu(Held(study, replace(outcomes, values=values)), AdviceRequest())
        grid = menu.grid(menu.leading_cases)
        both = grid.merge(filled_in(menu, grid), on=POINT, suffixes=("", "_steadied"))
        truth = means[both["scenario"], both["pipeline"]]
        misses.append([np.std(both[name] - truth) for name in ("assured", "assured_steadied")])
    raw, steadied = np.mean(misses, axis=0)
    assert steadied < 0.85 * raw
