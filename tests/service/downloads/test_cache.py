from seqplan_service.downloads import cache as module
from seqplan_service.downloads.cache import Cache, Key


def kept(cache, keys):
    return [cache.get(key) is not None for key in keys]


def test_a_new_revision_ends_the_old_and_a_deletion_ends_all():
    cache = Cache()
    keys = [Key("job", 1, "a"), Key("job", None, "b"), Key("other", 1, "a"), Key("job", 2, "c")]
    for key in keys:
        cache.put(key, b"1")
    assert kept(cache, keys) == [False, True, True, True]
    cache.forget("job")
    assert kept(cache, keys) == [False, False, True, False]


def test_past_its_size_the_least_recently_used_goes(monkeypatch):
    monkeypatch.setattr(module, "_MOST_BYTES", 25)
    cache, keys = Cache(), [Key(job, 1, "report") for job in "abc"]
    for key in keys:
        cache.get(keys[0])
        cache.put(key, bytes(10))
    assert kept(cache, keys) == [True, False, True]
