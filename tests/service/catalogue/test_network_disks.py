import errno
import fcntl
import os
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest

from seqplan_service.catalogue.database import Database
from seqplan_service.disks import is_networked
from seqplan_service.errors import StartError
from support.running import ANA, service_in, spec
from tests.service.catalogue.test_migrations import SAVED


def is_in(folder, descriptor):
    for file in folder.iterdir():
        with suppress(FileNotFoundError):  # another thread's journal comes and goes
            if os.path.samestat(os.fstat(descriptor), file.stat()):
                return True
    return False


@pytest.fixture(params=[errno.ENOSYS, errno.ENOLCK])
def without_locks(request, tmp_path, monkeypatch):
    def refusing(lock):
        def call(file, *arguments):
            if is_in(tmp_path, file if isinstance(file, int) else file.fileno()):
                raise OSError(request.param, os.strerror(request.param))
            return lock(file, *arguments)

        return call

    for name in ("flock", "lockf"):
        monkeypatch.setattr(fcntl, name, refusing(getattr(fcntl, name)))
    return tmp_path


def test_a_data_folder_works_on_a_disk_without_locks(without_locks):
    with zipfile.ZipFile(SAVED / "1.zip") as saved:
        saved.extractall(without_locks)
    with service_in(without_locks, workers=0) as service:
        service.jobs.submit(ANA, spec())
        assert service.jobs.page(ANA).total == 3
        assert not list(without_locks.glob("*-wal"))
        with pytest.raises(StartError, match="Another seqplan server"):
            service_in(without_locks, workers=0).start()


def test_on_nfs_connections_take_turns_without_a_log(tmp_path, monkeypatch):
    mounts = {"/": "ext4", str(tmp_path): "nfs4"}
    listed = [SimpleNamespace(mountpoint=at, fstype=kind) for at, kind in mounts.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: listed)
    file = tmp_path / "data" / "catalogue.sqlite"
    Database(file).migrate()
    assert is_networked(file.parent)

    def add_next(_):
        with Database(file).write() as connection:
            connection.execute("INSERT INTO trash SELECT count(*) FROM trash")
            assert not list(file.parent.glob("*-wal"))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(add_next, range(40)))
    with Database(file).read() as connection:
        assert connection.execute("SELECT count(*) FROM trash").fetchone()[0] == 40
