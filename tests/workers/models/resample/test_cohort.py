"""Which samples are kept, and how they are split and shuffled."""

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


def test_a_split_keeps_the_classes_shares_and_tests_everyone_equally_often():
    cohort = cohort_of(dataset_of([0] * 40 + [1] * 10).facts)
    tested = np.zeros(50)
    for key in range(1_000):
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
