from concurrent.futures import Future

import pytest

from seqplan_service.downloads import cache as module
from seqplan_service.downloads.cache import Cache, Key


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def cache(tmp_path, clock):
    return Cache(tmp_path / "cache", clock)


def begin(cache, key):
    return cache.fetch(key, lambda path: Future())


def finish(download):
    download.path.write_bytes(b"0123456789")
    download.written.set_result(None)
    return download


def test_a_file_is_made_once_unless_that_failed(cache):
    key = Key("job", 1, "report")
    first = begin(cache, key)
    assert begin(cache, key) is first
    first.written.set_exception(OSError())
    second = finish(begin(cache, key))
    assert second is not first
    assert begin(cache, key) is second


def test_an_old_revision_goes_but_not_while_it_may_be_in_use(cache, clock):
    keys = [Key("job", 1, "report"), Key("job", None, "counts"), Key("other", 1, "report")]
    old, timeless, other = (finish(begin(cache, key)) for key in keys)
    finish(begin(cache, Key("job", 2, "report")))
    assert old.path.exists()
    clock.now += 60
    finish(begin(cache, Key("job", 3, "report")))
    assert [each.path.exists() for each in (old, timeless, other)] == [False, True, True]


def test_past_its_size_the_least_recently_used_goes(cache, clock, monkeypatch):
    monkeypatch.setattr(module, "_MAX_BYTES", 25)
    first, second = (finish(begin(cache, Key(job, 1, "report"))) for job in "ab")
    begin(cache, Key("a", 1, "report"))
    clock.now += 60
    finish(begin(cache, Key("c", 1, "report")))
    assert (first.path.exists(), second.path.exists()) == (True, False)


def test_a_file_finished_after_its_job_was_deleted_is_removed(cache):
    download = begin(cache, Key("job", 1, "report"))
    cache.forget("job")
    assert not finish(download).path.exists()
