from itertools import product

import numpy as np
import pytest

from seqplan_service.datasets.confounding import batch_check, confounders, error_from_category
from seqplan_service.datasets.donors import donor_column
from seqplan_service.datasets.options import ReadOptions
from tests.service.datasets.public import public
from tests.workers.models.resample.made_up import dataset_of

LABELS = np.repeat([False, True], 30)


def flagged(facts):
    return [flag.column for flag in confounders(facts)]


def left_out_pair_by_pair(codes, labels):
    wrong = []
    for pair in product(np.flatnonzero(~labels), np.flatnonzero(labels)):
        rest, classes = np.delete(codes, pair), np.delete(labels, pair)
        for sample in pair:
            same = rest == codes[sample]
            lead = same[classes == labels[sample]].mean() - same[classes != labels[sample]].mean()
            wrong.append(0.5 if abs(lead) < 1e-12 else lead < 0)
    return np.mean(wrong)


@pytest.mark.parametrize("categories", [1, 2, 5, 30])
def test_the_error_from_a_category_is_that_of_leaving_pairs_out(categories):
    random = np.random.default_rng(categories)
    codes, labels = random.integers(categories, size=25), random.random(25) < 0.4
    assert error_from_category(codes, labels) == pytest.approx(left_out_pair_by_pair(codes, labels))


def test_categories_measurements_and_depth_are_flagged_but_ids_are_not():
    random = np.random.default_rng(1)
    dataset = dataset_of(
        LABELS,
        fold=1,
        depths=1 + 0.4 * LABELS,
        site=LABELS ^ (np.arange(60) % 6 == 0),
        age=(50 + 12 * LABELS + random.normal(0, 8, 60)).round(1),
        sex=np.arange(60) % 2,
        barcode=[f"AC{number}" for number in range(60)],
        row=range(60),
        tube_id=np.arange(60) ** 2,
        pair=np.arange(60) % 30,
        organism=["human"] * 60,
    )
    assert set(flagged(dataset.facts)) == {"site", "age", None}


def test_unrelated_columns_are_seldom_flagged():
    random = np.random.default_rng(2)
    columns = {f"c{n}": random.integers([2, 4, 20, 1000][n % 4], size=60) for n in range(200)}
    assert len(flagged(dataset_of(LABELS, fold=1, **columns).facts)) <= 10


def test_the_batch_table_and_the_error_from_batch_alone():
    facts = dataset_of(LABELS, run=np.repeat([*"abab"], [24, 6, 6, 24]), twin=LABELS).facts
    check = batch_check(facts, "Run")
    assert check.table == {"a": {"control": 24, "case": 6}, "b": {"control": 6, "case": 24}}
    assert (check.balanced_error, check.separable) == (pytest.approx(0.2), True)
    assert "cannot be told apart" in batch_check(facts, "twin").message


@pytest.mark.parametrize("flipped", [0, 0.2])
def test_a_label_that_follows_the_study_is_flagged(shared_data, flipped):
    upload = public(shared_data, "montgomery")
    assert upload.description.confounders == []
    facts = upload.relabel(ReadOptions(label="population")).facts
    labels = np.array(facts.labels) ^ (np.random.default_rng(0).random(129) < flipped)
    assert "study" in flagged(facts.model_copy(update={"labels": labels.tolist()}))


@pytest.mark.parametrize("flipped", [0, 0.2])
def test_a_label_that_follows_library_size_is_flagged(shared_data, flipped):
    facts = public(shared_data, "cervical").facts
    assert flagged(facts) == []
    deep = np.array(facts.library_sizes) > np.median(facts.library_sizes)
    labels = deep ^ (np.random.default_rng(0).random(58) < flipped)
    assert flagged(facts.model_copy(update={"labels": labels.tolist()})) == [None]


@pytest.mark.parametrize("name", ["patient_age", "body mass index", "RNA integrity number"])
def test_a_measurement_is_not_taken_for_an_id(name):
    values = (np.arange(60) // 2 * 1.5 + np.tile([0, 0.1], 30)).tolist()
    assert flagged(dataset_of(LABELS, fold=1, **{name: values}).facts) == [name]
    assert donor_column({name: [*"aabbcc"], "Mouse ID": [*"aabbcc"]}) == "Mouse ID"


def test_a_class_that_was_prepared_earlier_is_flagged():
    days = np.datetime64("2024-01-20") + np.arange(60) * 3
    assert flagged(dataset_of(LABELS, fold=1, extracted=days).facts) == ["extracted"]


def test_libraries_that_were_left_out_raise_no_flag():
    facts = dataset_of(LABELS, fold=1, depths=np.where(np.arange(60) < 20, 0.01, 1)).facts
    assert flagged(facts) == [None]
    assert confounders(facts, min_reads="5K") == []


def test_a_balanced_batch_is_no_worse_than_chance():
    facts = dataset_of(np.repeat([0, 1], 7), run=[*"aaaabbb", *"aaabbbb"]).facts
    assert batch_check(facts, "run").balanced_error == 0.5
