"""What the report says of chance, confounders and donors."""

from dataclasses import replace

import numpy as np
import pytest

from seqplan.cli.flags import flagged_sentences
from seqplan_service.datasets.evaluate import evaluate_spec
from seqplan_service.render import report
from seqplan_service.render.findings import worded_findings
from seqplan_workers.models.base import Inputs
from support.held import answer_of, computed, made_up, study_of
from tests.workers.models.resample.made_up import dataset_of

LABELS = np.repeat([0, 1], 12)
AGE = 30 + 30 * LABELS + np.arange(24) % 7


def job_on(dataset, spec):
    datasets = {"d": dataset}
    return made_up(study_of(spec, datasets), 3, inputs=Inputs(datasets))


def evaluated(dataset, **fields):
    return job_on(dataset, evaluate_spec("d", dataset.facts, **fields))


def words_of(results):
    return str(report.content(results)) + worded_findings(results).model_dump_json()


def test_a_covariate_that_predicts_the_label_is_not_denied():
    results = evaluated(
        dataset_of(LABELS, age=AGE, sex=np.arange(24) % 2), covariates=["Age", "sex"]
    )
    assert "Apart from “age”, which you named, neither library size" in words_of(results)
    assert "“age”, which the job’s owner named" in words_of(replace(results, with_data=False))
    beside_another = evaluated(dataset_of(LABELS, age=AGE, site=LABELS), covariates=["age"])
    assert "The label is predicted by “age”, which you named." in words_of(beside_another)
    assert "Neither library size nor any column" in words_of(evaluated(dataset_of(LABELS)))


def test_a_colleague_is_not_told_which_column_is_biology():
    spec = {"data": {"model": "pilot", "dataset": "d"}, "advice": {"biology": ["hiv_status"]}}
    results = job_on(dataset_of(LABELS, genes=520, hiv_status=LABELS + 5), spec)
    assert "Apart from “hiv_status”, which you named" in words_of(results)
    shared = words_of(replace(results, with_data=False))
    assert "Apart from a column that is not shared" in shared
    assert "hiv_status" not in shared


def test_a_column_that_may_name_donors_reaches_the_report():
    lines = np.repeat(["ash", "birch", "cedar", "elm", "fir", "oak", "pine", "yew"], 3)
    dataset = dataset_of(LABELS, origin=lines)
    results = evaluated(dataset)
    cautions = [(each.code, each.option, each.value) for each in worded_findings(results).cautions]
    assert ("possible_donors", "group", "origin") in cautions
    assert "“origin” parts each class into small groups" in str(report.content(results)["cautions"])
    shared = worded_findings(replace(results, with_data=False)).model_dump_json()
    assert "small groups" in shared
    assert "origin" not in shared
    assert "small groups" not in words_of(evaluated(dataset, group="origin"))


def test_each_caution_is_in_the_report_and_has_its_flag_when_page_one_is_full():
    sheet = {f"site{number}": LABELS for number in range(6)}
    results = replace(evaluated(dataset_of(LABELS, **sheet)), advice_due=True)
    content, answer = report.content(results), answer_of(results)
    assert content["cautions"][-1] == "5 more cautions stand in the sections below."
    assert [str(content["body"]).count(words) for words in ("site5", "not ruled out")] == [1, 1]
    printed = " ".join(flagged_sentences(answer.model_dump()))
    assert all(f"(--batch {column})" in printed for column in sheet)


@pytest.mark.parametrize(("each", "words"), [(3, "too few ways"), (8, "differ no more than")])
def test_few_samples_are_told_from_no_difference(each, words):
    spec = {"seed": 1, "replicates": 2, "data": {"model": "resample", "dataset": "d"}}
    dataset = dataset_of(np.arange(2 * each) % 2, follows=np.arange(2 * each) // 2)
    results = computed(spec | {"analysis": {"classifier": "lda"}}, {"d": dataset})
    signal = worded_findings(results).signal
    assert signal.p > signal.least_p
    assert words in answer_of(results).cautions[0]
