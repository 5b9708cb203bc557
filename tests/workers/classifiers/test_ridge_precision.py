"""A wide ridge fit multiplies in single precision, and must still be right in double."""

import numpy as np
import pytest

from seqplan_workers.classifiers.linear_algebra import solve_wide
from seqplan_workers.classifiers.ridge import Ridge, squared_scales
from seqplan_workers.samples import HeldSamples


def correlated(samples, genes):
    random = np.random.default_rng(samples)
    shared = random.normal(size=(samples, 3)) @ random.normal(size=(3, genes))
    return 2 * shared + random.normal(size=(samples, genes))


def by_svd(design, ridge, right):
    left, values, axes = np.linalg.svd(design, full_matrices=False)
    return (right.T @ left) * (values / (values**2 + ridge)) @ axes


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("penalty", [1e-3, 0.6, 1e6])
def test_refinement_restores_the_digits_that_single_precision_loses(penalty):
    design, right = correlated(61, 900), np.random.default_rng(0).normal(size=(61, 2))
    ridge = penalty * np.sum(design**2) / len(design)
    found = solve_wide(design, design.astype(np.float32), ridge, right)
    assert relative_error(found, by_svd(design, ridge, right)) < 1e-11


@pytest.mark.parametrize("outlier", [1e3, 1e6, 1e25])
def test_refinement_gives_up_where_single_precision_is_too_coarse(outlier):
    design = correlated(61, 900)
    design[:, 0] *= outlier * 10
    assert solve_wide(design, design.astype(np.float32), 1.0, design[:, 1:2]) is None


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("gap", [1.0, 1e12])  # the second overflows single precision
def test_a_wide_fit_has_the_slopes_of_the_formula(classes, gap):
    values, labels = correlated(61, 900), np.arange(61) % classes
    values[:, 0] += gap * labels
    samples, genes = HeldSamples(values, labels), np.arange(0, 900, 2)
    moments = samples.moments.take(genes)
    scales = np.sqrt(squared_scales(moments))
    roots = np.sqrt(61 / classes / np.bincount(labels))[labels, None]
    design = roots * (values[:, genes] - moments.middle) * scales
    targets = roots * (np.eye(classes)[labels, 1:] - (labels == 0)[:, None])
    expected = scales * by_svd(design, 0.6 * np.sum(design**2) / 61, targets)
    assert relative_error(Ridge().fit_in_place(samples, genes).slopes.T, expected) < 1e-11
