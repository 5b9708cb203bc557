"""Which samples are kept, and how they are split and shuffled."""

from itertools import combinations

import numpy as np
import pytest

from seqplan_workers.errors import SpecError
from seqplan_workers.models.resample.cohort import cohort_of, cross_table
from seqplan_workers.models.resample.splits import matched_split, stratified_split
from seqplan_workers.numerics.keys import generator
from tests.workers.models.resample.made_up import dataset_of

# Eight paired donors, then six of each class alone with two or three samples.
DONORS = np.r_[np.repeat(range(8), 2), np.repeat(range(8, 20), [2, 3] * 6)]
LABELS = np.r_[[False, True] * 8, DONORS[16:] >= 14]
FACTS = dataset_of(LABELS, donor=DONORS, plate=DONORS % 3, twin=LABELS).facts
KEYS = range(60)


def test_a_split_keeps_the_classes_shares_and_tests_everyone_equally_often(any_seeds):
    cohort = cohort_of(dataset_of([0] * 40 + [1] * 10).facts)
    tested = np.zeros(50)
    for key in any_seeds(1_000):
        training, test = stratified_split(cohort, 0.2, generator(key))
        assert (cohort.take(training).sizes, cohort.take(test).sizes) == ((32, 8), (8, 2))
        tested[test] += 1
    assert tested == pytest.approx(200, abs=50)


def test_smaller_studies_train_on_a_part_of_the_same_samples():
    cohort = cohort_of(FACTS)
    small, large = (stratified_split(cohort, 0.2, generator(3), size)[0] for size in (20, None))
    assert len(small) == 16
    assert set(small) < set(large)


@pytest.mark.parametrize("split", [stratified_split, matched_split])
@pytest.mark.parametrize("samples", [None, 24])
def test_a_donor_is_never_on_both_sides(split, samples):
    cohort = cohort_of(FACTS, group="donor", batch="plate")
    for key in KEYS:
        training, test = split(cohort, 0.25, generator(key), samples)
        assert not set(DONORS[training]) & set(DONORS[test])
        assert min(cohort.take(test).sizes) >= 1


def test_matching_balances_every_batch_on_both_sides():
    cohort = cohort_of(FACTS, batch="plate")
    for key in KEYS:
        for side in matched_split(cohort, 0.2, generator(key)):
            table = cross_table(cohort.batches[side], LABELS[side])
            assert np.array_equal(table[:, 0], table[:, 1])


def test_matching_is_refused_when_class_and_batch_coincide():
    with pytest.raises(SpecError, match="class and batch cannot be told apart"):
        matched_split(cohort_of(FACTS, batch="twin"), 0.2, generator(0))


def test_shuffles_stay_within_batches():
    cohort = cohort_of(FACTS, batch="plate")
    shuffles = [cohort.shuffled(generator(key)).labels for key in KEYS]
    for labels in shuffles:
        assert np.array_equal(cross_table(DONORS % 3, labels), cross_table(DONORS % 3, LABELS))
    assert np.ptp(np.array(shuffles, dtype=int), axis=0).all()


def test_shuffles_move_whole_donors_and_swap_within_pairs():
    cohort = cohort_of(FACTS, group="donor")
    shuffles = [cohort.shuffled(generator(key)).labels for key in KEYS]
    for labels in shuffles:
        table = cross_table(DONORS, labels)
        assert np.all(table[:8] == 1)
        assert not table[8:].all(axis=1).any()
        assert np.count_nonzero(table[8:, 1]) == 6
    assert np.ptp(np.array(shuffles, dtype=int), axis=0).all()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"group": "donr"}, "data.group: .* Did you mean 'donor'"),
        ({"group": "twin"}, "left with 1 values of 'twin'"),
        ({"min_reads": "1G"}, "data.min_reads: class 'control' is left with 0 samples"),
        ({"min_reads": "many"}, "data.min_reads: must be a number of reads"),
    ],
)
def test_a_cohort_that_cannot_be_validated_is_refused(fields, cause):
    with pytest.raises(SpecError, match=cause):
        cohort_of(FACTS, **fields)


@pytest.mark.parametrize("classes", [3, 20])
def test_every_class_is_trained_on_and_tested(classes):
    cohort = cohort_of(dataset_of(np.repeat(range(classes), [10] + [3] * (classes - 1))).facts)
    training, test = (cohort.take(side) for side in stratified_split(cohort, 0.2, generator(0)))
    assert training.sizes == (8, *[2] * (classes - 1))
    assert test.sizes == (2, *[1] * (classes - 1))


def test_so_it_is_when_no_two_donors_give_the_same_classes():
    labels = np.ravel(list(combinations(range(5), 2)))
    cohort = cohort_of(dataset_of(labels, donor=np.arange(20) // 2).facts, group="donor")
    for key in KEYS:
        training, test = stratified_split(cohort, 0.2, generator(key))
        assert not set(training // 2) & set(test // 2)
        assert np.bincount(labels[training], minlength=5).min() >= 2
        assert set(labels[test]) == set(range(5))


def test_donors_trade_their_sets_of_classes():
    """Tumour and normal tissue of two organs."""
    labels, donors = np.r_[[0, 1] * 4, [2, 3] * 4], np.arange(16) // 2
    cohort = cohort_of(dataset_of(labels, donor=donors).facts, group="donor")
    shuffles = np.array([cohort.shuffled(generator(key)).labels for key in KEYS])
    for each in shuffles:
        assert sorted(map(sorted, each.reshape(8, 2).tolist())) == [[0, 1]] * 4 + [[2, 3]] * 4
    assert all(set(sample) == {0, 1, 2, 3} for sample in shuffles.T)


def test_matching_balances_three_classes():
    labels, plates = np.arange(60) % 5 // 2, np.arange(60) // 23
    cohort = cohort_of(dataset_of(labels, plate=plates).facts, batch="plate")
    for side in matched_split(cohort, 0.2, generator(1)):
        table = cross_table(plates[side], labels[side])
        assert table.shape[1] == 3
        assert not np.ptp(table, axis=1).any()


@pytest.mark.parametrize(
    ("plates", "separable", "matchable"),
    [("ab ab ab", True, True), ("aa ab bb", True, False), ("ab ab cc", False, False)],
)
def test_classes_can_be_compared_through_a_third(plates, separable, matchable):
    plates = np.repeat(list(plates.replace(" ", "")), 3)
    cohort = cohort_of(dataset_of(np.arange(18) // 6, plate=plates).facts, batch="plate")
    assert (cohort.separable, cohort.matchable) == (separable, matchable)
