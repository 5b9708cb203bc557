"""Where the classes lie: some pairs are easy to tell apart, and others hopeless.

K - 1 *links* join the classes into a tree. Each link is fitted as a problem of two classes, and
gives the worlds one *axis*: a direction in which genes differ. A class is a point on those axes.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seqplan_workers.arrays import Floats, Indices

_LEAST_Z = 0.02
_ROUNDS = 20


@dataclass(frozen=True)
class Tree:
    links: Indices  # link × 2: a class that is already in the tree, and the one that it brings in
    paths: Floats  # class × link: 1 where the link is on the way from class 0

    @classmethod
    def of(cls, means: Floats) -> Self:
        """Link the nearest classes, whose confusion makes the error. `means` are class × gene."""
        from scipy.spatial.distance import cdist

        distances, count = cdist(means, means), len(means)
        links, paths = np.empty((count - 1, 2), np.int64), np.zeros((count, count - 1))
        joined = np.arange(count) == 0
        for link in range(count - 1):
            open_ways = np.where(joined[:, None] & ~joined, distances, np.inf)
            start, end = links[link] = divmod(int(open_ways.argmin()), count)
            paths[end] = paths[start]
            paths[end, link] = joined[end] = 1
        return cls(links, paths)

    def typical(self, heights: Floats) -> Floats:
        """From world × class × class, the height of a pair that is one unit apart on the axes."""
        return np.sqrt(np.mean(self._on_links(heights) ** 2, axis=1))

    def positions(self, distances: Floats) -> Floats:
        """World × class × axis: points about as far apart as world × class × class says.

        Majorisation (SMACOF) lessens the squared relative misses, so near classes stay near.
        """
        apart = 1 - np.eye(len(self.paths))
        weights = apart / distances**2
        inverse = np.linalg.inv(_laplacian(weights) + 1)
        points = _scaling(apart * distances, self.paths * self._on_links(distances)[:, None])
        for _ in range(_ROUNDS):
            products = points @ points.mT
            squares = np.einsum("wii->wi", products)
            present = np.sqrt(
                np.maximum(squares[..., None] + squares[:, None] - 2 * products, 1e-12)
            )
            points = inverse @ _laplacian(weights * distances / present) @ points
        return points

    def _on_links(self, pairs: Floats) -> Floats:
        return pairs[:, self.links[:, 0], self.links[:, 1]]


def distances_of(heights: Floats, curves: Floats, growth: float) -> Floats:
    """Return the distances at which pairs of classes have these heights, world × class × class.

    At distance 1 a pair follows its world's curve, whose large study is `growth` times its small
    one. At distance d, 1/z² is a/d² from the samples' own variation, plus b/d⁴ from a finite study.
    """
    large, _, small = np.maximum(np.sinh(curves.T), _LEAST_Z)[..., None, None]
    finite = np.clip(((large / small) ** 2 - 1) / (growth - 1), 0, 1)  # b / (a + b)
    gains = (np.maximum(np.sinh(heights), _LEAST_Z) / large) ** 2
    half = (1 - finite) * gains / 2
    return np.sqrt(half + np.sqrt(half**2 + finite * gains))


def squaring(products: Floats) -> Floats:
    """The least mixing that makes vectors of these inner products perpendicular and equally long.

    They get their mean square length. What they do not span stays empty.
    """
    squares = np.diag(products) + 1e-30
    values, axes = np.linalg.eigh(products / np.sqrt(np.outer(squares, squares)))
    return axes / np.sqrt(np.maximum(values, 1e-4)) @ axes.T * np.sqrt(squares.mean() / squares)


def _scaling(distances: Floats, likeness: Floats) -> Floats:
    """Classical scaling, turned to lie like other points, so that links keep their own genes."""
    centring = np.eye(distances.shape[-1]) - 1 / distances.shape[-1]
    squares, axes = np.linalg.eigh(centring @ distances**2 @ centring / -2)
    points = axes * np.sqrt(np.maximum(squares, 0))[:, None]
    left, _, right = np.linalg.svd(points.mT @ centring @ likeness, full_matrices=False)
    return points @ left @ right


def _laplacian(weights: Floats) -> Floats:
    return np.eye(weights.shape[-1]) * weights.sum(axis=-1, keepdims=True) - weights
