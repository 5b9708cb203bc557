"""Connections, transactions and migrations."""

import hashlib
import os
import secrets
import sqlite3
import tempfile
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock, Timeout

from seqplan_service.disks import is_networked
from seqplan_service.errors import StartError, UnavailableError

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))

_PATIENCE_SECONDS = 30
_MENDABLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_READONLY")


def new_id() -> str:
    """Make an id that YAML, shells and spreadsheets all take for a word."""
    return secrets.choice("abcdef") + secrets.token_hex(6)[1:]


class Database:
    """One SQLite file, for any number of threads and processes on one machine. A commit is durable.

    On a network disk, SQLite's log and locks are unsafe or fail. There it keeps a plain journal,
    and transactions take turns by a lock on this machine.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._idle: list[sqlite3.Connection] = []
        # SQLite makes a second writer sleep and try again; a lock hands over at once.
        self._writing = threading.Lock()

    def migrate(self) -> None:
        """Create the file, or bring it up to this release's schema."""
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._file.exists():
            self._file.touch(mode=0o600)
        with _mendable(), self._turn(), closing(self._connect(alone=True)) as connection:
            mode = "DELETE" if self._is_networked else "WAL"
            connection.execute(f"PRAGMA journal_mode = {mode}")
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version > len(MIGRATIONS):
                raise StartError(
                    f"{self._file} was written by a later seqplan (catalogue version {version}; "
                    f"this one reads up to {len(MIGRATIONS)}). Upgrade seqplan."
                )
            for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
                steps = script.read_text(encoding="utf-8")
                connection.executescript(
                    f"BEGIN IMMEDIATE;\n{steps}\nPRAGMA user_version = {number}; COMMIT;"
                )

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """Open a transaction that sees one moment. Open none inside another."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """Open a transaction that commits unless the block raises."""
        with self._writing, self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def erase_log(self) -> None:
        """Empty the write-ahead log, where deleted rows would linger."""
        if not self._is_networked:
            with self._writing, closing(self._connect(patience=1)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @property
    def _is_networked(self) -> bool:
        return is_networked(self._file.parent)

    def _turn(self) -> AbstractContextManager[object]:
        if not self._is_networked:
            return nullcontext()
        memory = Path("/dev/shm")
        folder = memory if memory.is_dir() else Path(tempfile.gettempdir())
        name = hashlib.sha256(f"{os.getuid()}{self._file.resolve()}".encode()).hexdigest()[:16]
        lock = FileLock(folder / f"seqplan-{name}.lock", mode=0o600)
        return lock.acquire(timeout=_PATIENCE_SECONDS, poll_interval=0.002)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with _mendable(), self._turn(), self._borrowed() as connection, connection:
            connection.execute(begin)
            yield connection

    @contextmanager
    def _borrowed(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._connect()
        try:
            yield connection
        finally:
            self._idle.append(connection)

    def _connect(
        self, patience: float = _PATIENCE_SECONDS, alone: bool = False
    ) -> sqlite3.Connection:
        address = self._file.absolute().as_uri() + "?vfs=unix-none" * self._is_networked
        connection = sqlite3.connect(
            address, uri=True, timeout=patience, isolation_level=None, check_same_thread=False
        )
        if alone and self._is_networked:  # so that it opens a file that has a log, to end that
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        connection.row_factory = sqlite3.Row
        connection.executescript(
            "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
            "PRAGMA fullfsync = ON;"  # for macOS
            "PRAGMA cache_size = -256;"  # kB for each connection; the system caches the file too
        )
        return connection


@contextmanager
def _mendable() -> Iterator[None]:
    try:
        yield
    except Timeout as error:
        raise UnavailableError("The catalogue cannot be used: it stays locked.") from error
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname.startswith(_MENDABLE):
            raise UnavailableError(f"The catalogue cannot be used: {error}.") from error
        raise
