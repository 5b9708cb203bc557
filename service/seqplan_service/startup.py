"""Taking the data folder and starting the cluster: the first steps, which need few imports."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from filelock import FileLock, Timeout

from seqplan_service.cluster.link import Link
from seqplan_service.errors import StartError
from seqplan_service.settings import ServiceSettings


@contextmanager
def started_up(settings: ServiceSettings) -> Iterator[Link]:
    """Hold the folder's lock and run the local cluster, if there is to be one."""
    folder = settings.data_dir
    with ExitStack() as held:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            held.enter_context(FileLock(folder / "lock", timeout=0, thread_local=False))
            link = Link(settings)
        except Timeout:
            raise StartError(
                f"Another seqplan server is using {folder}. Stop it, or choose another folder."
            ) from None
        except OSError as error:
            raise StartError(f"The service cannot start: {error}") from error
        if link.local:
            link.local.start()
            held.callback(link.local.stop)
        yield link
