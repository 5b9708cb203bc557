from itertools import product

import numpy as np
import pytest

from seqplan_service.datasets.association import error_from_category
from seqplan_service.datasets.confounding import batch_check, confounders
from seqplan_service.datasets.donors import donor_column
from seqplan_service.datasets.options import ReadOptions
from tests.service.datasets.public import public
from tests.workers.models.resample.made_up import dataset_of

LABELS = np.repeat([False, True], 30)


def flagged(facts):
    return [flag.column for flag in confounders(facts)]


def left_out_set_by_set(codes, labels):
    wrong, classes = [], np.unique(labels)
    for left_out in product(*(np.flatnonzero(labels == each) for each in classes)):
        rest, own = np.delete(codes, left_out), np.delete(labels, left_out)
        for sample in left_out:
            shares = np.array([np.mean(rest[own == each] == codes[sample]) for each in classes])
            best = np.isclose(shares, shares.max())
            wrong.append(1 - best[labels[sample]] / best.sum())
    return np.mean(wrong)


def left_out_to_draw_lots(codes, labels):
    wrong, classes = [], np.unique(labels)
    for sample, label in enumerate(labels):
        rest, own = np.delete(codes, sample), np.delete(labels, sample)
        shares = np.array([np.mean(rest[own == each] == codes[sample]) for each in classes])
        wrong.append(1 - (shares[label] / shares.sum() if shares.any() else 1 / len(classes)))
    return np.average(wrong, weights=1 / np.bincount(labels)[labels])


@pytest.mark.parametrize("sizes", [(15, 10), (4, 4, 7), (3, 3, 4, 3)])
@pytest.mark.parametrize("categories", [1, 2, 5, 30])
def test_the_error_from_a_category_is_the_better_rules_on_samples_left_out(categories, sizes):
    labels = np.repeat(range(len(sizes)), sizes)
    codes = np.random.default_rng(categories).integers(categories, size=len(labels))
    errors = [rule(codes, labels) for rule in (left_out_set_by_set, left_out_to_draw_lots)]
    assert error_from_category(codes, labels) == pytest.approx(min(errors))


def test_batches_that_each_hold_some_classes_evenly_are_flagged():
    labels = np.repeat(range(4), 20)
    facts = dataset_of(labels, fold=1, run=np.arange(80) % 4 + 3 * (labels > 1)).facts
    # A run halves the choice for three samples in four: (3 × 1/2 + 1/4) / 4 are right at best.
    assert 9 / 16 <= batch_check(facts, "run").balanced_error < 0.65
    assert flagged(facts) == ["run"]


def test_with_five_classes_chance_is_four_in_five_and_one_odd_class_is_enough(any_seed):
    labels, random = np.repeat(range(5), 12), np.random.default_rng(any_seed)
    noise = {f"c{n}": random.integers([2, 4, 20, 1000][n % 4], size=60) for n in range(100)}
    columns = {
        "site": labels == 2,
        "day": 100 * labels + random.permutation(60),
        "age": (50 + 30 * (labels == 4) + random.normal(0, 3, 60)).round(1),
        "sex": np.arange(60) % 2,
    }
    facts = dataset_of(labels, fold=1, seed=any_seed, **columns, **noise).facts
    found = {flag.column: flag for flag in confounders(facts)}
    assert set(found) - set(noise) == {"site", "day", "age"}
    assert len(set(found) & set(noise)) <= 6
    assert found["site"].balanced_error == pytest.approx(0.6)  # one class, and a quarter of four
    assert found["day"].balanced_error < 0.1
    assert "(chance is 80%)" in found["age"].message
    assert batch_check(facts, "sex").balanced_error == pytest.approx(0.8)


def test_categories_measurements_and_depth_are_flagged_but_ids_are_not(any_seed):
    random = np.random.default_rng(any_seed)
    dataset = dataset_of(
        LABELS,
        fold=1,
        seed=any_seed,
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


def test_unrelated_columns_are_seldom_flagged(any_seed):
    random = np.random.default_rng(any_seed)
    columns = {f"c{n}": random.integers([2, 4, 20, 1000][n % 4], size=60) for n in range(200)}
    assert len(flagged(dataset_of(LABELS, fold=1, seed=any_seed, **columns).facts)) <= 10


def test_the_batch_table_and_the_error_from_batch_alone():
    facts = dataset_of(LABELS, run=np.repeat([*"abab"], [24, 6, 6, 24]), twin=LABELS).facts
    check = batch_check(facts, "Run")
    assert check.table == {"a": {"control": 24, "case": 6}, "b": {"control": 6, "case": 24}}
    assert (check.balanced_error, check.separable) == (pytest.approx(0.2), True)
    assert "cannot be told apart" in batch_check(facts, "twin").message


@pytest.mark.parametrize("flipped", [0, 0.2])
def test_a_label_that_follows_the_study_is_flagged(shared_data, flipped, any_seed):
    upload = public(shared_data, "montgomery")
    assert upload.description.confounders == []
    facts = upload.relabel(ReadOptions(label="population")).facts
    labels = np.array(facts.labels) ^ (np.random.default_rng(any_seed).random(129) < flipped)
    assert "study" in flagged(facts.model_copy(update={"labels": labels.tolist()}))


@pytest.mark.parametrize("flipped", [0, 0.2])
def test_a_label_that_follows_library_size_is_flagged(shared_data, flipped, any_seed):
    facts = public(shared_data, "cervical").facts
    assert flagged(facts) == []
    deep = np.array(facts.library_sizes) > np.median(facts.library_sizes)
    labels = deep ^ (np.random.default_rng(any_seed).random(58) < flipped)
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
