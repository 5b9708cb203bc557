"""Sums of products inside kernels.

Their last digits differ between CPU types, so they have no place on the way to a count.
"""

from typing import Any

import numpy as np
from numba.extending import intrinsic

from seqplan_workers.arrays import Floats
from seqplan_workers.compiled import inlined


@inlined
def multiply(rows: Floats, matrix: Floats, product: Floats) -> Floats:
    """BLAS is quicker when it is told that a lone row is a vector."""
    if len(rows) == 1:
        np.dot(rows[0], matrix, product[0])
    else:
        np.dot(rows, matrix, product)
    return product


@intrinsic
def add_in_any_order(_typing: Any, total: Any, term: Any) -> Any:
    """Return total + term, and let a loop of such additions run in vector registers.

    It is for sums so short that calling BLAS would take longer than adding.
    """

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.fadd(*arguments, flags=["reassoc"])

    return total(total, total), generate
