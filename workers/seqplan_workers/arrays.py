"""Names for the array types that parts exchange. A matrix is always samples × genes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Labels: TypeAlias = NDArray[np.bool_]  # True is class 1, the positive class

FLOAT_BYTES = 8
