"""Kernels' machine code on disk. It only saves time, so no trouble with it stops a computation.

numba's own cache raises when its folder is full or read-only. It also numbers its files through an
index without a lock, so two processes can leave one's code under the other's signature or CPU type.
Here a file is named by all that its code depends on, and there is no index.
"""

import hashlib
import os
import pickle
import re
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parent
_OWN_IMPORT = re.compile(r"^from seqplan_workers\.([\w.]+) import", re.MULTILINE)


class KernelCache(NullCache):
    """One kernel's compiled versions, in the form that a numba dispatcher asks for them."""

    def __init__(self, function: Callable[..., Any]) -> None:
        file = Path(function.__code__.co_filename)
        self._stem = f"{_source_hash(file)}/{file.stem}.{function.__qualname__}"
        self._closure = [cell.cell_contents for cell in function.__closure__ or ()]

    def load_overload(self, sig: Any, target_context: Any) -> CompileResult | None:
        target_context.refresh()
        name = self._file_name(sig, target_context.codegen())
        for folder in _folders():
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                payload = pickle.loads((folder / name).read_bytes())
                return CompileResult._rebuild(target_context, *payload)
        return None

    def save_overload(self, sig: Any, cres: CompileResult) -> None:
        if cres.library.has_dynamic_globals:  # addresses, which hold in this process only
            return
        name, content = self._file_name(sig, cres.codegen), dumps(cres._reduce())
        for folder in _folders():
            with suppress(OSError):
                _write_whole(folder / name, content)
                return

    def _file_name(self, sig: Any, codegen: Any) -> str:
        key = (sig, self._closure, codegen.magic_tuple(), numba.__version__, sys.version_info[:2])
        return f"{self._stem}-{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}"


def _folders() -> Iterator[Path]:
    """Yield the user's cache folder, and then a temporary one for when that takes no files."""
    yield Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("seqplan") / "kernels")
    with suppress(OSError, AttributeError):  # Windows has no `getuid`
        spare = Path(tempfile.gettempdir(), f"seqplan-kernels-{os.getuid()}")
        spare.mkdir(mode=0o700, exist_ok=True)
        facts = spare.lstat()
        # What is read from it is run, and any account could have made a folder of that name.
        if facts.st_uid == os.getuid() and not facts.st_mode & 0o077:
            yield spare


def _write_whole(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f"{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


@cache
def _source_hash(file: Path) -> str:
    """Hash a module together with every module of this package that it reaches by imports."""
    sources: dict[Path, str] = {}
    waiting = [file]
    while waiting:
        path = waiting.pop()
        # This file has no part in any machine code.
        if path not in sources and path.exists() and path != Path(__file__):
            sources[path] = path.read_text(encoding="utf-8")
            for module in _OWN_IMPORT.findall(sources[path]):
                waiting.append(_PACKAGE.joinpath(*module.split(".")).with_suffix(".py"))
    return hashlib.sha256("".join(sorted(sources.values())).encode()).hexdigest()[:16]
