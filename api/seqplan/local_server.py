"""Finding the server that `serve` runs on this machine.

The client and the commands import this, so it loads nothing heavy.
"""

import json
import logging
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_state_path


class ServerStartError(Exception):
    """The server could not start. The message says why, in a user's words."""


@dataclass(frozen=True)
class Address:
    """Where a server listens, and its administrator's token."""

    url: str
    token: str = field(repr=False)


def require_unix() -> None:
    if sys.platform == "win32":
        raise ServerStartError(
            "seqplan cannot compute on Windows itself. Install it under WSL2 "
            "(https://learn.microsoft.com/windows/wsl/install), or use your lab's seqplan server."
        )


def find() -> Address | None:
    """Return the server that `serve` runs on this account; the latest, if there are several."""
    return next(_running(), None)


def at(url: str) -> Address | None:
    """Return the server that this account runs at a URL, in which `localhost` is 127.0.0.1.

    Send its token to the URL returned: `localhost` may lead to another account's server on ::1.
    """
    wanted = url.rstrip("/").lower().replace("//localhost:", "//127.0.0.1:")
    return next((server for server in _running() if server.url == wanted), None)


@contextmanager
def announced(address: Address) -> Iterator[None]:
    """Let this account's commands find the server in this process, while it runs."""
    record = _records() / f"{time.time_ns()}.json"
    try:
        write_private(record, json.dumps([os.getpid(), address.url, address.token]))
    except OSError as error:  # a full or read-only home folder
        message = "Commands will need this server's address and token, as it cannot leave them: %s"
        logging.getLogger(__name__).warning(message, error)
    try:
        yield
    finally:
        with suppress(OSError):
            record.unlink()


def write_private(path: Path, text: str) -> None:
    """Write a file that no other account can read at any moment, whole or not at all."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)


def _records() -> Path:
    return user_state_path("seqplan") / "servers"


def _running() -> Iterator[Address]:
    """Yield the announced servers that still listen, latest first."""
    for record in sorted(_records().glob("*.json"), reverse=True):
        try:
            pid, url, token = json.loads(record.read_text())
        except FileNotFoundError:  # it has just stopped
            continue
        if _listens(pid, urlsplit(url).port):
            yield Address(url, token)


def _listens(pid: int, port: int | None) -> bool:
    """A record may be that of a killed server, or of one on another machine with the same home."""
    import psutil

    try:
        sockets = psutil.Process(pid).net_connections("tcp")
    except psutil.Error:
        return False
    return any(s.status == psutil.CONN_LISTEN and s.laddr[1:] == (port,) for s in sockets)
