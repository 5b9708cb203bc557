import gc

import numba
import numpy as np
import pytest

from seqplan_workers import linking
from seqplan_workers.compiled import inlined, kernel


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))


@inlined
def doubled(values):
    if not len(values):
        raise ValueError("there are none")
    result = np.zeros(len(values))
    for place in range(len(values)):
        result[place] = 2 * values[place]
    return result


@kernel
def last(values):
    return values[-1]


def last_doubled(values):
    return last(doubled(values))


@pytest.mark.parametrize("tried", [linking._TRIED_RELEASES, []])
def test_a_kernel_holds_its_parts_whether_compiled_or_loaded(monkeypatch, tried):
    monkeypatch.setattr(linking, "_TRIED_RELEASES", tried)
    for hits in (0, 1):
        whole = kernel(last_doubled)
        assert whole(np.arange(4.0)) == 6
        assert len(whole.stats.cache_hits) == hits
        with pytest.raises(ValueError, match="there are none"):
            whole(np.empty(0))


def test_python_can_call_what_a_kernel_has_as_a_part():
    kernel(last_doubled)(np.arange(4.0))
    assert doubled(np.arange(2.0)).tolist() == [0, 2]
    assert last(np.arange(4.0)) == 3


def test_a_failed_compilation_leaves_numba_as_it_was_for_others():
    with pytest.raises(numba.TypingError):
        kernel(last_doubled)(1.0)
    assert gc.isenabled()
    assert numba.cfunc("float64(float64)")(lambda x: x + 1).ctypes(1) == 2
    assert numba.njit(last_doubled)(np.arange(4.0)) == 6


def test_the_installed_numba_is_one_that_was_tried():
    """If this fails, add the release, and see that the other tests and the benchmarks hold."""
    assert numba.version_info.short in linking._TRIED_RELEASES
