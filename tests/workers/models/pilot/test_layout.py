"""Placing the classes, against SciPy and plain geometry."""

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from seqplan_workers.models.pilot.layout import Tree, distances_of, squaring

POINTS = np.random.default_rng(0).normal(size=(20, 30))


def test_the_links_are_the_shortest_tree_and_the_paths_follow_them():
    tree = Tree.of(POINTS)
    steps = POINTS[tree.links[:, 1]] - POINTS[tree.links[:, 0]]
    shortest = minimum_spanning_tree(cdist(POINTS, POINTS)).sum()
    assert np.linalg.norm(steps, axis=1).sum() == pytest.approx(shortest)
    np.testing.assert_allclose(POINTS[0] + tree.paths @ steps, POINTS, atol=1e-12)


@pytest.mark.parametrize(
    "points",
    [POINTS, np.arange(5.0)[:, None], np.array([[0, 0], [0, 0.03], [3, 0], [0, 2]])],
    ids=["scattered", "in a row", "two nearly one"],
)
def test_positions_have_the_distances_asked_for(points):
    distances = cdist(points, points)
    (found,) = Tree.of(points).positions(distances[None] + np.eye(len(points)))
    np.testing.assert_allclose(cdist(found, found), distances, rtol=1e-4)


def test_near_classes_stay_near_when_no_points_have_the_distances():
    distances = np.array([[1, 0.1, 2], [0.1, 1, 3], [2, 3, 1]])
    (found,) = Tree.of(POINTS[:3]).positions(distances[None])
    assert np.linalg.norm(found[0] - found[1]) == pytest.approx(0.1, rel=0.05)


@pytest.mark.parametrize(("small_z", "distance"), [(1, 0.25), (0.5, 0.5)])
def test_z_follows_the_distance_on_a_flat_curve_and_its_square_on_the_steepest(small_z, distance):
    curves = np.arcsinh([[1, 1, small_z]])
    found = distances_of(np.arcsinh([[[0.25, 1]]]), curves, growth=4)
    assert found.ravel() == pytest.approx([distance, 1])


def test_squaring_gives_perpendicular_vectors_of_one_length():
    vectors = POINTS[:4].cumsum(axis=0)
    axes = squaring(vectors @ vectors.T) @ vectors
    np.testing.assert_allclose(axes @ axes.T, np.sum(vectors**2) / 4 * np.eye(4), atol=1e-9)
