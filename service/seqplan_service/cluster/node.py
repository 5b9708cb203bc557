"""The local cluster's process. It has its workers' libraries loading before it loads Dask."""

import logging
import os
import sys
from contextlib import suppress
from multiprocessing import current_process, forkserver
from pathlib import Path
from typing import Any, cast

from seqplan_service import subprocesses


def _start_method(sockets: str) -> str:
    """Where it is safe, one process loads the libraries, and each worker is a copy of it."""
    if sys.platform == "linux" and sockets:
        cast(Any, current_process())._config["tempdir"] = sockets
        forkserver.set_forkserver_preload([f"{__package__}.preload"])
        with suppress(OSError):  # a socket's path must be short
            forkserver.ensure_running()
            return "forkserver"
    return "spawn"


def main(folder: str, workers: str, memory: str, sockets: str) -> None:
    subprocesses.exit_with_parent()
    parent = subprocesses.answers()  # first, so that no other process inherits the pipe
    try:
        start_method = _start_method(sockets if int(workers) else "")
        with subprocesses.loading():
            from seqplan_service.cluster import members
        members.run(Path(folder), int(workers), int(memory), start_method, parent)
    except Exception:
        logging.getLogger(__name__).exception("The local cluster could not start.")
    os._exit(1)  # without waiting for a bundle whose result has nowhere to go
