"""Servers on this machine: finding the one that `serve` runs, and starting a private one.

The client and the commands import this, so it loads nothing heavy.
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_state_path

_SECONDS_TO_STOP = 30
# These say where a lab's service keeps and runs things; a private server has places of its own.
_NOT_INHERITED = ("SEQPLAN_STORE", "SEQPLAN_SCHEDULER")


class ServerStartError(Exception):
    """The server could not start. The message says why, in a user's words."""


@dataclass(frozen=True)
class Address:
    """Where a server listens, and its administrator's token."""

    url: str
    token: str = field(repr=False)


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
    write_private(record, json.dumps([os.getpid(), address.url, address.token]))
    try:
        yield
    finally:
        record.unlink(missing_ok=True)


def write_private(path: Path, text: str) -> None:
    """Write a file that no other account can read at any moment, whole or not at all."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)


def _records() -> Path:
    # A cluster's nodes share one home folder, but not their loopback addresses.
    return user_state_path("seqplan") / "servers" / socket.gethostname()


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
    """A killed server leaves its record behind, and anyone may have taken its port since."""
    import psutil

    try:
        sockets = psutil.Process(pid).net_connections("tcp")
    except psutil.Error:
        return False
    return any(s.status == psutil.CONN_LISTEN and s.laddr[1:] == (port,) for s in sockets)


class PrivateServer:
    """A server on a free loopback port, known only to this process, with which it dies.

    `settings` are those of `serve`, by name. Its log is `server.log` in the data folder.
    """

    def __init__(self, data_dir: Path | str, **settings: object) -> None:
        self.data_dir = Path(data_dir).resolve()
        self.log = self.data_dir / "server.log"
        token = secrets.token_urlsafe(32)
        settings = {"port": 0, "token": token, **settings}
        settings |= {"host": "127.0.0.1", "data_dir": self.data_dir}
        try:
            self.process = self._spawn(settings)
        except OSError as error:
            raise ServerStartError(f"cannot use {self.data_dir}: {error.strerror}") from error
        try:
            self.address = Address(self._wait_for_url(), str(settings["token"]))
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """Stop the server and wait until it has gone."""
        assert self.process.stdin
        assert self.process.stdout
        self.process.stdin.close()
        try:
            self.process.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self.process.stdout.close()

    def _spawn(self, settings: dict[str, object]) -> subprocess.Popen[bytes]:
        environment = {k: v for k, v in os.environ.items() if k not in _NOT_INHERITED}
        environment |= {
            f"SEQPLAN_{name.upper()}": str(value)
            for name, value in settings.items()
            if value is not None
        }
        self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            return subprocess.Popen(
                # -P: a user's own random.py in the working folder must not be imported.
                [sys.executable, "-P", "-m", "seqplan.http", "--private"],
                env=environment,
                stdin=subprocess.PIPE,  # the server stops when this closes
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,  # Ctrl-C reaches the parent alone, which then stops it
            )

    def _wait_for_url(self) -> str:
        assert self.process.stdout
        answer = json.loads(self.process.stdout.readline() or "{}")
        if "url" not in answer:
            raise ServerStartError(answer.get("error", f"the server did not start; see {self.log}"))
        return answer["url"]


@contextmanager
def private_server(
    data_dir: Path | str, workers: int | None = None, **settings: object
) -> Iterator[Address]:
    """Run a `PrivateServer` for the length of a `with` block."""
    server = PrivateServer(data_dir, workers=workers, **settings)
    try:
        yield server.address
    finally:
        server.stop()
