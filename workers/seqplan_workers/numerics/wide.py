"""Asking for a processor's widest vectors."""

from typing import Any

from numba import types
from numba.extending import intrinsic


@intrinsic
def use_widest_vectors(_typing: Any) -> Any:
    """Call this first in a kernel of long loops that do much arithmetic. It changes no result.

    LLVM otherwise fills only half of the registers of an Intel CPU with AVX-512.
    """

    def generate(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        # llvmlite's own `add` knows no attribute that has a value.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')
        return context.get_dummy_value()

    return types.none(), generate
