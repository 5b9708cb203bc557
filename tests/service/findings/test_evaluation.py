"""An evaluation's headline, lead and single samples, from the engine to the report."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from seqplan_service.findings.reading import findings_of
from seqplan_service.render import figures
from seqplan_service.render.findings import worded_findings
from seqplan_service.words import score
from seqplan_workers.outcomes import Status
from support.held import answer_of, computed
from support.labellings import DESIGNS, Claims, arbitrary, claims_on
from support.specs import pages, simulated
from support.truths import Family
from support.truths import simulated as simulated_cohort
from tests.service.figures.layout import chart, collisions

ANALYSIS = {"selection": "t-test", "features": [3, 20], "classifier": ["logistic", "knn"]}
SPEC = {
    "seed": 1,
    "replicates": 40,
    "data": {"model": "resample", "dataset": "d"},
    "analysis": ANALYSIS,
    "metrics": ["balanced_error", "auc"],
}


@pytest.fixture(scope="module")
def datasets():
    """Classes that differ plainly, and one sample with the wrong label."""
    dataset = simulated_cohort(Family(30, 3), 1, samples=40, genes=200)
    facts = dataset.facts.model_copy(deep=True)
    facts.samples[7], facts.labels[7] = "swapped", not facts.labels[7]
    return {"d": replace(dataset, facts=facts)}


@pytest.fixture(scope="module")
def results(datasets):
    return computed(SPEC, datasets)


@pytest.mark.parametrize("design", DESIGNS)
def test_arbitrary_labels_give_no_grounds_for_any_claim(design, any_seed, any_seeds):
    """A short form of `benchmarks/arbitrary_labels.py`."""
    random, labellings = np.random.default_rng(any_seed), 60
    profiles = random.lognormal(4, 0.5, (500, 1, 60))
    donors = random.poisson(profiles * random.lognormal(0, 0.3, (500, 2, 60)))
    claims = [
        claims_on(arbitrary(donors, design, 24, random), seed=n, replicates=20, analysis=ANALYSIS)
        for n in any_seeds(labellings)
    ]
    mean, se = Claims(*np.mean(claims, axis=0)), Claims(*np.std(claims, axis=0) / labellings**0.5)
    assert max(mean.differences, mean.lead) <= 0.08
    assert mean.headline == pytest.approx(0.5, abs=3 * se.headline)
    assert mean.uncorrected < 0.5 - 3 * se.uncorrected
    assert mean.covers > 0.85


def learning_curve(dataset, seed):
    data = [SPEC["data"], SPEC["data"] | {"samples": 10}]
    analysis = ANALYSIS | {"features": 20, "classifier": "lda"}
    spec = SPEC | {"seed": seed, "data": data, "analysis": analysis, "metrics": "balanced_error"}
    return computed(spec, {"d": dataset})


def test_the_luck_of_a_dataset_does_not_pass_for_a_trend(any_seed, any_seeds):
    random = np.random.default_rng(any_seed)
    donors = random.poisson(random.lognormal(4, 0.5, (500, 1, 60)))
    curves = [learning_curve(arbitrary(donors, DESIGNS[0], 24, random), n) for n in any_seeds(40)]
    stored_before = [
        replace(each, outcomes=replace(each.outcomes, predictions=each.outcomes.predictions[:0]))
        for each in curves
    ]
    for jobs in (curves, stored_before):
        claims = sum(findings_of(each).trends[0].is_beyond_noise for each in jobs)
        assert binomtest(claims, len(jobs), 0.05, "greater").pvalue > 0.01
    assert "within the luck of these samples" in " ".join(answer_of(stored_before[0]).findings)
    real = learning_curve(
        simulated_cohort(Family(30, 1), any_seed, samples=120, genes=200), any_seed
    )
    assert findings_of(real).trends[0].is_beyond_noise


@pytest.mark.parametrize("metrics", [["balanced_error"], ["auc"], ["brier"]])
def test_the_headline_is_the_corrected_value_of_whichever_metric_leads(metrics):
    dataset = simulated_cohort(Family(30, 0.7), 1, samples=40, genes=200)
    findings = worded_findings(computed(SPEC | {"metrics": metrics}, {"d": dataset}))
    headline, metric = findings.headline, metrics[0]
    assert (headline.best_of, headline.uncorrected) == (4, findings.leaderboard[0].mean)
    assert (headline.mean < headline.uncorrected) is (metric == "auc")
    assert headline.low < headline.mean < headline.high
    for value in (headline.mean, headline.low, headline.high):
        assert score(value, metric) in findings.answer.headline


def test_a_single_pipeline_or_a_job_without_predictions_is_not_corrected(datasets, results):
    alone = computed(SPEC | {"analysis": ANALYSIS | {"features": 3, "classifier": "knn"}}, datasets)
    none_kept = replace(results.outcomes, predictions=results.outcomes.predictions[:0])
    for job in (alone, replace(results, outcomes=none_kept)):
        findings = findings_of(job)
        assert findings.headline.uncorrected is None
        assert findings.headline.mean == findings.leaderboard[0].mean


def test_an_evaluation_that_stored_no_test_against_chance_says_so(results):
    findings = worded_findings(replace(results, inputs=replace(results.inputs, prepared={})))
    assert "chance is not ruled out" in findings.answer.cautions[-1]


def test_a_mislabelled_sample_is_named(results):
    findings = worded_findings(results)
    (wrong,) = findings.wrong_samples
    assert (wrong.sample, wrong.times_wrong) == ("swapped", wrong.times_tested)
    assert wrong.probability_of_label < 0.3
    assert any("“swapped”" in sentence for sentence in findings.answer.findings)
    text = " ".join(pages(results))
    assert f"swapped {wrong.label} {wrong.called} {wrong.times_wrong} of" in text
    assert wrong.called != wrong.label
    assert "ROC curves" in text
    assert all(collisions(chart(results, name)) == [] for name in ("roc", "calibration"))


def test_a_colleague_gets_the_same_headline_and_nothing_of_single_samples(results):
    shared = replace(results, with_data=False)
    assert findings_of(shared).headline == findings_of(results).headline
    assert "swapped" not in worded_findings(shared).model_dump_json()
    withheld = set(figures.available(results)) - set(figures.available(shared))
    assert withheld == {"roc", "calibration"}


def test_a_lead_over_the_runner_up_alone_is_not_clear():
    results = simulated(40)
    wobble = np.tile([-1, 1], 20)
    results.outcomes.values[:, 0, :, 0] = np.outer(wobble, [0, 0.001, 0.2]) + np.r_[0.3, 0.31, 0.32]
    findings = worded_findings(results)
    lead = findings.lead
    assert (lead.verdict, lead.close, lead.beaten) == ("too_close", [2], [1])
    assert any("but “SVM” is too close to call" in each for each in findings.answer.findings)
    whiskers = [series.whiskers for series in chart(results, "differences").panels[0].series]
    ends = [(each.difference_low, each.difference_high) for each in findings.leaderboard[1:]]
    np.testing.assert_allclose(np.squeeze(whiskers), ends)


def test_a_depth_is_judged_on_the_splits_that_it_shares_with_the_whole_dataset(datasets):
    data = [SPEC["data"], SPEC["data"] | {"reads": ["1K", "100K"]}]
    analysis = {"transform": "log-cpm", "selection": "expressed", "classifier": "ridge"}
    spec = SPEC | {"replicates": 100, "data": data, "analysis": analysis}
    results = computed(spec | {"metrics": "balanced_error"}, datasets)
    values, status = results.outcomes.values, results.outcomes.status
    values[:] = np.repeat([0.15, 0.05], 50)[:, None, None, None]  # the later splits were easier
    values[:, 1] += 0.3
    values[50:, 1:], status[50:, 1:] = np.nan, Status.PENDING
    (trend,) = findings_of(results).trends
    assert trend.enough_scenario == 2
