"""Covariates alone, genes alone and both, from the engine to the report."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest, norm
from sklearn.linear_model import LogisticRegression

from seqplan_service.findings.reading import findings_of
from seqplan_service.tables.predictions import prediction_table
from seqplan_service.tables.subgroups import subgroup_table
from seqplan_workers.errors import SpecError
from seqplan_workers.models.resample.covariates import covariates_of
from support.held import answer_of, computed, study_of
from support.specs import pages
from support.truths import as_dataset

SPEC = {
    "seed": 1,
    "replicates": 12,
    "data": {
        "model": "resample",
        "dataset": "d",
        "covariates": ["age", "sex"],
        "predictors": ["genes", "covariates", "both"],
    },
    "analysis": {"selection": "expressed", "classifier": "ridge"},
    "metrics": ["balanced_error", "auc"],
}


def cohort(seed, samples=120, classes=2, follows_age=0.0):
    """Age is 1.5 SDs higher in each further class. Twenty genes may follow it."""
    random, labels = np.random.default_rng(seed), np.arange(samples) % classes
    age = random.normal(1.5 * labels)
    logs = random.normal(5, 0.3, (samples, 200))
    logs[:, :20] += 0.3 * follows_age * age[:, None]
    return sequenced(logs, labels, age, random)


def sequenced(logs, labels, age, random):
    sheet = {"age": (50 + 10 * age).round(1), "sex": random.choice(["F", "M"], len(labels))}
    return {"d": as_dataset(random.poisson(np.exp(logs)), labels, **sheet)}


@pytest.fixture(scope="module")
def results(any_seed):
    """The classes are 1.5 SDs apart in age, and 2 in a cause that the genes show all but exactly.

    Each class has a normal's own quantiles, so that theory holds for these very samples.
    """
    random, labels = np.random.default_rng(any_seed), np.repeat([0, 1], 300)
    quantiles = np.tile(norm.ppf((np.arange(300) + 0.5) / 300), (2, 2, 1))
    age, cause = random.permuted(quantiles, axis=2).reshape(2, -1) + np.outer([1.5, 2], labels)
    logs = random.normal(5, 0.1, (600, 40)) + np.outer(cause, [0.3, -0.3] * 20)
    return computed(SPEC | {"seed": any_seed}, sequenced(logs, labels, age, random))


@pytest.mark.parametrize("classes", [2, 3])
def test_covariates_alone_are_scikit_learns_logistic_regression(classes):
    datasets = cohort(1, classes=classes)
    facts = datasets["d"].facts
    facts.columns["age"][:6] = ["", "NA"] * 3
    job = computed(SPEC | {"replicates": 1}, datasets)
    stored = job.predictions(1)[0, 0].reshape(120, -1)
    tested, labels = ~np.isnan(stored[:, 0]), np.array(facts.labels)
    age = np.array([np.nan] * 6 + facts.columns["age"][6:], dtype=float)
    age[:6] = np.nanmean(age[~tested])
    values = np.column_stack([age, np.equal(facts.columns["sex"], "M")])
    values = (values - values[~tested].mean(axis=0)) / values[~tested].std(axis=0, ddof=1)
    peer = LogisticRegression(class_weight="balanced", tol=1e-9)
    expected = peer.fit(values[~tested], labels[~tested]).predict_proba(values[tested])
    assert stored[tested] == pytest.approx(expected[:, -stored.shape[1] :], abs=1e-5)
    assert findings_of(job).covariates.both


def test_independent_signals_add_up_as_theory_says(results):
    found = findings_of(results).covariates
    for score, distance in (found.alone, 1.5), (found.genes, 2), (found.both, 2.5):
        assert score.low < norm.cdf(-distance / 2) < score.high
    assert found.genes_add.low > 0
    assert found.genes_add.mean == pytest.approx(found.alone.mean - found.both.mean)
    assert findings_of(results).focus.scenario == 0
    text = " ".join(" ".join(pages(results)).split())
    assert "from “age” and “sex” alone" in text
    assert "the genes add something of their own" in text
    assert "by subgroup" in text
    assert "pre-validation" in text


def test_genes_that_only_mirror_age_are_not_said_to_add_to_it(any_seeds):
    jobs = [computed(SPEC, cohort(seed, samples=60, follows_age=2)) for seed in any_seeds(20)]
    found = [findings_of(job).covariates for job in jobs]
    assert np.mean([each.genes.mean for each in found]) < 0.3
    claims = sum(each.genes_add.low > 0 for each in found)
    assert binomtest(claims, len(jobs), 0.025, "greater").pvalue > 0.01
    said = [" ".join(answer_of(job).findings) for job in jobs]
    assert sum("do not show that the genes add anything" in each for each in said) == 20 - claims


def test_subgroups_divide_the_predictions_and_are_the_owners_alone(results):
    facts = results.study.datasets["d"]
    samples = prediction_table(results).query("scenario == 0").set_index("sample")
    women = samples.filter(np.array(facts.samples)[np.equal(facts.columns["sex"], "F")], axis=0)
    table = subgroup_table(results).query("scenario == 0")
    row = table.set_index("subgroup").loc["F"]
    assert row["error"] == pytest.approx(women["share_wrong"].mean())
    by_class = women.groupby("label")["share_wrong"].mean()
    assert row["low"] < row["balanced_error"] == pytest.approx(by_class.mean())
    assert table.groupby("covariate")["samples_tested"].sum().tolist() == [len(samples)] * 2
    assert table["covariate"].tolist() == ["age"] * 3 + ["sex"] * 2

    shared = replace(results, with_data=False)
    assert subgroup_table(shared).empty
    assert findings_of(shared).covariates.subgroups == []


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["x", "X"] * 6, "is the same for every sample"),
        (["well", "ill"] * 6, "only restates the class"),
        ([*range(11), ">89"], "holds numbers, but also '>89'"),
        ([*range(11), "1,000"], "holds numbers, but also '1,000'"),
        (list("abcdefghijkl"), "has 12 different values"),
    ],
)
def test_a_column_that_is_no_predictor_is_refused(cells, reason):
    dataset = as_dataset(np.ones((12, 30)), np.arange(12) % 2, age=cells, sex="FFMM" * 3)
    with pytest.raises(SpecError, match=reason):
        study_of(SPEC, {"d": dataset})


def test_cells_are_read_as_people_type_them():
    sheet = {"age": ["1,5", "2.5", "NA", "4"] * 2, "sex": ["f", "F", "M", ""] * 2}
    facts = as_dataset(np.ones((8, 3)), np.arange(8) % 2, **sheet).facts
    age, sex = covariates_of(facts, ["AGE", "sex", "age"], np.arange(8))
    np.testing.assert_equal(age.as_predictors()[:4, 0], [1.5, 2.5, np.nan, 4])
    np.testing.assert_equal(sex.as_predictors()[:4, 0], [0, 0, 1, np.nan])
