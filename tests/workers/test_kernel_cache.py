import errno
import os
import tempfile
from pathlib import Path

import numpy as np
import pytest

from seqplan_workers.compiled import kernel


def first(values):
    return values[0]


def loads_from_disk(values=None):
    """Call a new dispatcher of the same function, as another process would."""
    compiled = kernel(first)
    assert compiled(np.array([7.0]) if values is None else values) == 7
    return bool(compiled.stats.cache_hits)


@pytest.fixture(autouse=True)
def spare(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "home" / "kernels"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"seqplan-kernels-{os.getuid()}"


def test_each_signature_and_cpu_type_has_a_file_of_its_own(tmp_path, monkeypatch):
    assert [loads_from_disk(), loads_from_disk()] == [False, True]
    assert not loads_from_disk(np.array([7]))
    codegen = type(kernel(first).targetctx.codegen())
    monkeypatch.setattr(codegen, "magic_tuple", lambda _: ("x86_64", "another", ""))
    assert not loads_from_disk()
    assert len(list((tmp_path / "home").rglob("*first*"))) == 3


def test_a_file_cut_short_is_made_again(tmp_path):
    loads_from_disk()
    (file,) = tmp_path.rglob("*first*")
    file.write_bytes(file.read_bytes()[:100])
    assert [loads_from_disk(), loads_from_disk()] == [False, True]


def test_without_a_home_a_temporary_folder_serves_if_it_is_private(tmp_path, spare):
    (tmp_path / "home").touch()
    assert [loads_from_disk(), loads_from_disk()] == [False, True]
    spare.chmod(0o777)
    assert not loads_from_disk()


def test_kernels_run_when_every_disk_is_full(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", full)
    assert [loads_from_disk(), loads_from_disk()] == [False, False]
