"""Taking the data folder and starting the cluster: the first steps, which need few imports."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

from seqplan_service.cluster.link import Link
from seqplan_service.disks import NO_LOCKS
from seqplan_service.errors import StartError
from seqplan_service.settings import ServiceSettings


@contextmanager
def started_up(settings: ServiceSettings) -> Iterator[Link]:
    """Hold the folder's lock and run the local cluster, if there is to be one."""
    folder = settings.data_dir
    with ExitStack() as held:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            held.callback(_locked(folder).release)
            link = Link(settings)
        except OSError as error:
            raise StartError(f"The service cannot start: {error}") from error
        if link.local:
            link.local.start()
            held.callback(link.local.stop)
        yield link


def _locked(folder: Path) -> BaseFileLock:
    """On a disk without locks, a file that names this process and machine stands in for one."""
    taken = f"Another seqplan server is using {folder}. Stop it, or choose another folder."
    lock: BaseFileLock = FileLock(folder / "lock", thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise StartError(taken) from None
    except OSError as error:
        if error.errno not in NO_LOCKS:
            raise
        lock = SoftFileLock(folder / "in-use", thread_local=False)
        try:
            lock.acquire(timeout=1)
        except Timeout:
            hint = f"If it was killed on another machine, delete {lock.lock_file}."
            raise StartError(f"{taken} {hint}") from None
    return lock
