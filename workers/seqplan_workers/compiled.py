"""The decorators that compile kernels, so that all of them share one set of options."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
from numba.core.registry import CPUDispatcher, cpu_target

from seqplan_workers.kernel_cache import KernelCache
from seqplan_workers.linking import compiled_as_a_whole

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath: it makes results differ between CPU types. nogil keeps worker heartbeats going.
_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# LLVM overlaps the iterations of short loops only. A polynomial's loop is long, and waits on each
# step without that. It changes no result.
llvmlite.binding.set_option("seqplan", "-small-loop-cost=200")


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep its machine code on disk."""
    return cast(Function, _Kernel(function, is_inlined=False))


def inlined(function: Function) -> Function:
    """Compile a small step of a kernel into its callers, so that their loops still vectorise."""
    return cast(Function, _Kernel(function, is_inlined=True))


def load_compiler() -> None:
    """Do now what numba does before the first kernel of a process, even one from the disk."""
    cpu_target.target_context.refresh()


class _Kernel(CPUDispatcher):
    """What Python calls. Another kernel gets a part to link, which lacks the code for that."""

    def __init__(self, function: Callable[..., Any], is_inlined: bool) -> None:
        super().__init__(function, targetoptions=dict(_OPTIONS))
        self._is_inlined = is_inlined
        if not is_inlined:
            self._cache = KernelCache(function)  # where `cache=True` would put numba's own

    def compile(self, sig: Any) -> Any:
        with compiled_as_a_whole(self.targetctx):
            return super().compile(sig)

    @property
    def _numba_type_(self) -> Any:
        return self._part._numba_type_

    @cached_property
    def _part(self) -> Any:
        options = {"forceinline": self._is_inlined, "no_cpython_wrapper": True}
        return numba.jit(**_OPTIONS, **options)(self.py_func)
