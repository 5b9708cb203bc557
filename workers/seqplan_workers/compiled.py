"""The decorators that compile kernels, so that all of them share one set of options."""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent
_OWN_IMPORT = re.compile(r"^from seqplan_workers\.([\w.]+) import", re.MULTILINE)
_CACHE_ROOT = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("seqplan") / "kernels")
# No fastmath: it makes results differ between CPU types. nogil keeps worker heartbeats going.
_OPTIONS = {"nogil": True, "error_model": "numpy"}
# LLVM overlaps the iterations of short loops only. A polynomial's loop is long, and waits on each
# step without that. It changes no result.
llvmlite.binding.set_option("seqplan", "-small-loop-cost=200")


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep its machine code on disk."""
    # numba notices edits to a kernel's own file only, so the folder's name covers its imports.
    numba.config.CACHE_DIR = str(_CACHE_ROOT / _source_hash(Path(function.__code__.co_filename)))
    return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a small step of a kernel into its callers, so that their loops still vectorise."""
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS)(function))


@cache
def _source_hash(file: Path) -> str:
    """Hash a module together with every module of this package that it reaches by imports."""
    sources: dict[Path, str] = {}
    waiting = [file]
    while waiting:
        path = waiting.pop()
        if path not in sources and path.exists():
            sources[path] = path.read_text(encoding="utf-8")
            for module in _OWN_IMPORT.findall(sources[path]):
                waiting.append(_PACKAGE.joinpath(*module.split(".")).with_suffix(".py"))
    return hashlib.sha256("".join(sorted(sources.values())).encode()).hexdigest()[:16]
