"""Files made for download, kept so that asking again is immediate."""

import shutil
import threading
import time
import uuid
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_MAX_FILES = 1000
_MAX_BYTES = 2 * 1024**3
_SECONDS_KEPT = 30  # a file that was just handed out has yet to be opened


class Key(NamedTuple):
    job_id: str
    revision: int | None  # None for what does not change as the job runs
    what: Hashable


@dataclass
class Download:
    """A file that is being written, or that is whole once `written` has succeeded."""

    path: Path
    written: Future[None]
    last_used: float = 0.0
    size: int = 0


class Cache:
    """Each file is made once, however many ask at the same time. Failures are not kept."""

    def __init__(self, folder: Path, clock: Callable[[], float] = time.monotonic) -> None:
        self._folder = folder
        self._clock = clock
        self._lock = threading.RLock()
        self._downloads: OrderedDict[Key, Download] = OrderedDict()  # least recently used first
        self.clear()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def fetch(self, key: Key, start_writing: Callable[[Path], Future[None]]) -> Download:
        with self._lock:
            download = self._downloads.get(key)
            is_new = download is None
            if download is None:
                path = self._folder / uuid.uuid4().hex
                download = self._downloads[key] = Download(path, start_writing(path))
            download.last_used = self._clock()
            self._downloads.move_to_end(key)
        if is_new:
            download.written.add_done_callback(lambda _: self._settle(key, download))
        return download

    def forget(self, job_id: str) -> None:
        """Remove a job's files. Those still being written go as soon as they are."""
        with self._lock:
            for key in [key for key in self._downloads if key.job_id == job_id]:
                self._remove(key)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _settle(self, key: Key, download: Download) -> None:
        with self._lock:
            if self._downloads.get(key) is not download:
                download.path.unlink(missing_ok=True)
            elif download.written.cancelled() or download.written.exception():
                self._remove(key)
            else:
                download.size, download.last_used = download.path.stat().st_size, self._clock()
                self._evict(newest=key)

    def _evict(self, newest: Key) -> None:
        size = sum(download.size for download in self._downloads.values())
        for key, download in list(self._downloads.items()):
            in_use = self._clock() - download.last_used < _SECONDS_KEPT
            if in_use or not download.written.done():
                continue
            if size > _MAX_BYTES or len(self._downloads) > _MAX_FILES or _supersedes(newest, key):
                size -= download.size
                self._remove(key)

    def _remove(self, key: Key) -> None:
        self._downloads.pop(key).path.unlink(missing_ok=True)


def _supersedes(new: Key, old: Key) -> bool:
    if new.job_id != old.job_id or new.revision is None or old.revision is None:
        return False
    return old.revision < new.revision
