"""Small downloads, kept in memory so that asking again is immediate."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import NamedTuple

MOST_FILE_BYTES = 8 * 2**20
_MOST_FILES = 1000
_MOST_BYTES = 64 * 2**20


class Key(NamedTuple):
    job_id: str
    revision: int | None  # None for what does not change as the job runs
    what: Hashable


class Cache:
    """It is used on the API's event loop alone."""

    def __init__(self) -> None:
        self._files: OrderedDict[Key, bytes] = OrderedDict()  # least recently used first

    def get(self, key: Key) -> bytes | None:
        if key in self._files:
            self._files.move_to_end(key)
        return self._files.get(key)

    def put(self, key: Key, content: bytes) -> None:
        self._files[key] = content
        for old in [old for old in self._files if _supersedes(key, old)]:
            del self._files[old]
        size = sum(map(len, self._files.values()))
        while size > _MOST_BYTES or len(self._files) > _MOST_FILES:
            size -= len(self._files.popitem(last=False)[1])

    def forget(self, job_id: str) -> None:
        for key in [key for key in self._files if key.job_id == job_id]:
            del self._files[key]


def _supersedes(new: Key, old: Key) -> bool:
    if new.job_id != old.job_id or new.revision is None or old.revision is None:
        return False
    return old.revision < new.revision
