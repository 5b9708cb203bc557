"""Where the store's files are kept.

Groups are encoded in memory and handed over as files, so that one place makes them durable.
A file is replaced whole or not at all, and is on the disk when `write` returns.
"""

import json
import os
import re
import shutil
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

import obstore
import zarr
from obstore.exceptions import BaseError as ObjectStoreError
from obstore.store import S3Store
from zarr.abc.buffer import Buffer
from zarr.abc.store import Store
from zarr.storage import LocalStore, ObjectStore, WrapperStore

from seqplan_service.disks import sync
from seqplan_service.errors import DamagedError, StartError, UnavailableError
from seqplan_service.settings import ServiceSettings
from seqplan_service.store.paths import DATASETS, JOBS

Files = Mapping[str, bytes]  # by their path under a group

_UNREADABLE = (json.JSONDecodeError, UnicodeDecodeError)
_ADDRESS = re.compile(rf"\S*({JOBS}|{DATASETS})(/|%2F)\S+")
_CHUNK = re.compile(r"/c([./]\d+)*$")


class Storage(ABC):
    """Every method raises UnavailableError while the disk is full or the server is away."""

    def prepare(self, in_use: bool = False) -> None:  # noqa: B027
        """Get ready for a new service, the only writer. `in_use`: its catalogue is not empty."""

    @abstractmethod
    def write(self, path: str, files: Files) -> None: ...

    @abstractmethod
    def read(self, path: str) -> bytes: ...

    @abstractmethod
    def sizes(self, path: str) -> dict[str, int]:
        """Return the size of every file under a group."""

    @abstractmethod
    def remove(self, path: str) -> None: ...

    @abstractmethod
    def _zarr_store(self) -> Store: ...

    @abstractmethod
    def _require_root(self) -> None:
        """Tell a disk that is not mounted, or a bucket that is not there, from lost data."""

    @contextmanager
    def group(self, path: str) -> Iterator[zarr.Group]:
        """Open a group to read. Within the block, anything lost or altered raises DamagedError."""
        with _reaching():
            store = _NoGaps(self._zarr_store())
            try:
                yield zarr.open_group(store, path=path, mode="r", zarr_format=3)
            except (FileNotFoundError, KeyError) as error:
                self._require_root()
                raise _damaged(path) from error
            except ValueError as error:  # Zarr has no class for either
                if "checksum" not in str(error) and not isinstance(error, _UNREADABLE):
                    raise
                raise _damaged(path, "holds a damaged file in") from error


def open_storage(settings: ServiceSettings) -> Storage:
    if settings.store and settings.store.startswith("s3://"):
        return S3Storage(settings)
    return DiskStorage(Path(settings.store or settings.data_dir / "store"))


class DiskStorage(Storage):
    def __init__(self, root: Path) -> None:
        self.root = root
        self._scratch = root / "seqplan-partial"  # emptied at every start, so no one else's name

    def prepare(self, in_use: bool = False) -> None:
        with _reaching():
            # What was written to a bare mount point would vanish under the disk when it came back.
            if in_use and not any((self.root / folder).is_dir() for folder in (JOBS, DATASETS)):
                raise StartError(
                    f"The store {self.root} lacks this catalogue's jobs and datasets. Mount or "
                    f"restore it; or, to go on without them, make the folder {JOBS} in it."
                )
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.rmtree(self._scratch, ignore_errors=True)
            # The root may have been there before, open to other accounts.
            for folder in (self._scratch, self.root / JOBS, self.root / DATASETS):
                folder.mkdir(mode=0o700, exist_ok=True)
            sync(self.root.parent)

    def write(self, path: str, files: Files) -> None:
        folders = {folder for name in files for folder in Path(path, name).parents}
        with _reaching():
            for name, content in files.items():
                self._replace(self.root / path / name, content)
            for folder in folders:
                sync(self.root / folder)

    def read(self, path: str) -> bytes:
        with _reaching():
            return (self.root / path).read_bytes()

    def sizes(self, path: str) -> dict[str, int]:
        top = self.root / path
        with _reaching():
            files = [file for file in top.rglob("*") if file.is_file()]
            return {file.relative_to(top).as_posix(): file.stat().st_size for file in files}

    def remove(self, path: str) -> None:
        with _reaching():
            self._require_root()
            with suppress(FileNotFoundError):
                shutil.rmtree(self.root / path)

    def _zarr_store(self) -> Store:
        return LocalStore(self.root, read_only=True)

    def _require_root(self) -> None:
        self.root.stat()

    def _replace(self, target: Path, content: bytes) -> None:
        partial = self._scratch / uuid.uuid4().hex
        try:
            partial.write_bytes(content)
            sync(partial)
            target.parent.mkdir(parents=True, exist_ok=True)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


class S3Storage(Storage):
    def __init__(self, settings: ServiceSettings) -> None:
        given = {"endpoint": settings.s3_endpoint, "region": settings.s3_region}
        config: Any = {name: value for name, value in given.items() if value}
        keys = _s3_keys(settings)
        self._bucket = S3Store.from_url(
            str(settings.store).rstrip("/"),
            config=config,
            credential_provider=lambda: keys,
            client_options={"allow_http": True, "connect_timeout": "5s", "timeout": "120s"},
            retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=10)},
        )

    def write(self, path: str, files: Files) -> None:
        def put(name: str) -> None:
            obstore.put(self._bucket, f"{path}/{name}", files[name])

        with _reaching(), ThreadPoolExecutor(8) as pool:
            list(pool.map(put, files))

    def read(self, path: str) -> bytes:
        with _reaching():
            return bytes(obstore.get(self._bucket, path).bytes())

    def sizes(self, path: str) -> dict[str, int]:
        with _reaching():
            found = obstore.list(self._bucket, path).collect()
        return {item["path"].removeprefix(f"{path}/"): item["size"] for item in found}

    def remove(self, path: str) -> None:
        with _reaching():
            obstore.delete(self._bucket, [f"{path}/{name}" for name in self.sizes(path)])

    def _zarr_store(self) -> Store:
        return ObjectStore(self._bucket, read_only=True)

    def _require_root(self) -> None:
        obstore.list_with_delimiter(self._bucket)


def _s3_keys(settings: ServiceSettings) -> Any:
    """Left to itself, the library would mix in a stray session token, or search the network."""
    secret, variable = settings.s3_secret_key, os.environ.get
    keys = {
        "access_key_id": settings.s3_access_key or variable("AWS_ACCESS_KEY_ID"),
        "secret_access_key": secret.get_secret_value()
        if secret
        else variable("AWS_SECRET_ACCESS_KEY"),
    }
    if not all(keys.values()):
        raise StartError("An s3:// store needs SEQPLAN_S3_ACCESS_KEY and SEQPLAN_S3_SECRET_KEY.")
    token = None if settings.s3_access_key else variable("AWS_SESSION_TOKEN") or None
    return {**keys, "token": token, "expires_at": None}


class _NoGaps(WrapperStore[Store]):
    """Zarr fills in for a chunk that is absent. Every chunk is written here, so that is a loss."""

    async def get(self, key: str, *args: Any, **kwargs: Any) -> Buffer | None:
        content = await super().get(key, *args, **kwargs)
        if content is None and _CHUNK.search(key):
            raise _damaged(key)
        return content


def _damaged(path: str, fault: str = "has lost") -> DamagedError:
    return DamagedError(f"The store {fault} {path}. Restore it from a backup, or rerun the job.")


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except (OSError, ObjectStoreError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        cause = _ADDRESS.sub("the store", cause)  # /readyz tells it to anyone
        if "NoSuchBucket" in str(error):
            cause = "its bucket does not exist"
        raise UnavailableError(f"The store cannot be used: {cause}.") from error
