"""What differs between the disks that a data folder may be on."""

import errno
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_NETWORKED = (
    "nfs",
    "lustre",
    "gpfs",
    "beegfs",
    "ceph",
    "cifs",
    "smb",
    "afs",
    "panfs",
    "9p",
    "fuse.",
)


@cache
def is_networked(folder: Path) -> bool:
    """Tell whether locks and shared memory cannot be relied on in a folder."""
    real = folder.resolve()
    mounts = {each.mountpoint: each.fstype for each in psutil.disk_partitions(all=True)}
    kind = next((mounts[str(up)] for up in (real, *real.parents) if str(up) in mounts), "")
    return kind.startswith(_NETWORKED) or not _takes_locks(folder)


def _takes_locks(folder: Path) -> bool:
    import fcntl  # Windows has none, and `inspect` loads this module there

    with (folder / "lock-test").open("a+") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_SH)
        except OSError:
            return False
    return True


def sync(path: Path) -> None:
    """Return once a file or a folder is on the disk itself."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # where fsync leaves it in the drive's cache
            import fcntl

            with suppress(OSError):  # not every file system has it
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)
