"""Names for the array types that parts exchange. A matrix is always samples × genes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Labels: TypeAlias = NDArray[np.int8]  # classes, numbered from 0; of two, class 1 is the positive

FLOAT_BYTES = 8


def as_labels(classes: ArrayLike) -> Labels:
    return np.asarray(classes, dtype=np.int8)


def indicators(labels: Labels, classes: int) -> Floats:
    """Sample × class: 1 for the sample's own class, and 0 for the others."""
    return np.eye(classes).take(labels, axis=0)
