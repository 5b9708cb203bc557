"""Starting a server of one's own, as a child process. Like the client, it loads nothing heavy."""

import json
import os
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seqplan.local_server import Address, ServerStartError, require_unix

_SECONDS_TO_STOP = 30
# These say where a lab's service keeps and runs things; a private server has places of its own.
_NOT_INHERITED = ("SEQPLAN_STORE", "SEQPLAN_SCHEDULER")


class PrivateServer:
    """A server on a free loopback port, known only to this process, with which it dies.

    `settings` are those of `serve`, by name. Its log is `server.log` in the data folder.
    """

    def __init__(self, data_dir: Path | str, **settings: object) -> None:
        require_unix()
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
