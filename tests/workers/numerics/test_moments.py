from dataclasses import astuple

import numpy as np
import pytest

from seqplan_workers.numerics.moments import RunningSums, moments_without_each


def study(classes, samples=31):
    random = np.random.default_rng(classes)
    matrix = 1e3 + random.normal(size=(samples + 9, 23))
    labels = (np.arange(samples) % classes).astype(np.int8)
    return matrix, random.permutation(len(matrix))[:samples], labels


def assert_moments_of(moments, values, labels):
    means = np.array([values[labels == label].mean(axis=0) for label in np.unique(labels)])
    squares = ((values - means[labels]) ** 2).sum(axis=0)
    np.testing.assert_allclose(moments.means, means, rtol=1e-14)
    np.testing.assert_allclose(moments.variance, squares / (len(labels) - len(means)), rtol=1e-12)


def assert_same_bits(moments, others):
    for array, other in zip(astuple(moments), astuple(others), strict=True):
        np.testing.assert_array_equal(array, other)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_study_that_extends_another_has_the_moments_of_a_fresh_start(classes):
    matrix, rows, labels = study(classes)
    running = RunningSums(matrix)
    for size in (7, 8, 17, 31):
        moments = running.moments(rows[:size], labels[:size])
        assert_moments_of(moments, matrix[rows[:size]], labels[:size])
        assert_same_bits(moments, RunningSums(matrix).moments(rows[:size], labels[:size]))


@pytest.mark.parametrize("classes", [2, 3])
def test_each_folds_moments_are_those_of_the_other_rows(classes):
    matrix, rows, labels = study(classes)
    fold_of = np.arange(len(rows)) % 5
    fold_of[(fold_of == 4) & (labels == 0)] = 3  # as when donors stay together
    found = moments_without_each(matrix, rows, labels, fold_of)
    assert len(found) == 5
    for fold, moments in enumerate(found):
        assert_moments_of(moments, matrix[rows[fold_of != fold]], labels[fold_of != fold])


def test_a_fold_leaves_no_trace_in_its_own_moments():
    matrix, rows, labels = study(2)
    fold_of = np.arange(len(rows)) % 5
    matrix[:, 0] = 0.1
    before = moments_without_each(matrix, rows, labels, fold_of)[0]
    matrix[rows[fold_of == 0]] = 1e9 / 7
    after = moments_without_each(matrix, rows, labels, fold_of)[0]
    assert_same_bits(after, before)
    assert after.variance[0] == after.difference[0, 0] == 0


def test_sharing_sums_between_folds_breaks_no_tie_between_whole_counts():
    matrix, rows, labels = study(2)
    counts, fold_of = np.round(matrix), np.arange(len(rows)) % 5
    for fold, moments in enumerate(moments_without_each(counts, rows, labels, fold_of)):
        kept = fold_of != fold
        assert_same_bits(moments, RunningSums(counts).moments(rows[kept], labels[kept]))
