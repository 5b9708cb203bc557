"""Compiling a kernel sooner, by optimising it and making its machine code only once.

numba does both for each function that a kernel calls, its own included, and then again for every
caller above it. Only the code at the top is ever run. Here the parts below are just linked into it.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary, JITCPUCodegen
from numba.core.compiler_lock import global_compiler_lock

# This reaches into numba, so a release that it was not tried with compiles in its own way.
_TRIED_RELEASES = [(0, 68)]


class _Library(JITCodeLibrary):
    """One function's code: a whole kernel if Python can call it, or else a part."""

    _is_part = False

    def add_ir_module(self, ir_module: Any) -> None:
        """The function itself comes first, then any wrapper for Python, and then one for C."""
        if ir_module.name != "cfunc_wrapper":
            self._is_part = ir_module.name != "wrapper"
            super().add_ir_module(ir_module)

    def _optimize_functions(self, ll_module: Any) -> None:
        """numba would also build a pipeline of passes for wrappers, and for mere declarations."""
        ll_module.data_layout = self._codegen._data_layout
        for function in ll_module.functions if self._is_part else ():
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        if self._is_part:  # only inline, and drop the reference counts that get in a loop's way
            passes, builder = self._codegen._module_pass_manager(opt=0, cost="cheap")
            passes.run(self._final_module, builder)
        else:
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        if self._is_part:
            self._finalized = True
        else:
            super()._finalize_final_module()


class _Codegen(JITCPUCodegen):
    _library_class = _Library

    def set_env(self, env_name: str, env: Any) -> None:
        """A part has no address at which to note its Python objects, and kernels use none."""
        if self._engine.is_symbol_defined(env_name):
            super().set_env(env_name, env)


@contextmanager
def compiled_as_a_whole(context: Any) -> Iterator[None]:
    """Within it, numba compiles this way. The lock keeps everyone else's functions out of it."""
    with global_compiler_lock:
        context.refresh()  # the first makes numba's runtime, which does need machine code
        codegen, was_collecting = context.codegen(), gc.isenabled()
        usual = type(codegen)
        codegen.__class__ = _Codegen if numba.version_info.short in _TRIED_RELEASES else usual
        gc.disable()
        try:
            yield
        finally:
            codegen.__class__ = usual
            if was_collecting:
                gc.enable()
