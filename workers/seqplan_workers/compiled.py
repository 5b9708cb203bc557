"""The decorators that compile kernels, so that all of them share one set of options."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba

from seqplan_workers.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath: it makes results differ between CPU types. nogil keeps worker heartbeats going.
_OPTIONS = {"nogil": True, "error_model": "numpy"}
# LLVM overlaps the iterations of short loops only. A polynomial's loop is long, and waits on each
# step without that. It changes no result.
llvmlite.binding.set_option("seqplan", "-small-loop-cost=200")


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep its machine code on disk."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)  # where `cache=True` would put numba's own
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Compile a small step of a kernel into its callers, so that their loops still vectorise."""
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS)(function))
