"""Connections, transactions and migrations."""

import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from seqplan_service.errors import StartError, UnavailableError

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))

_MENDABLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_READONLY")


def new_id() -> str:
    """Make an id that YAML, shells and spreadsheets all take for a word."""
    return secrets.choice("abcdef") + secrets.token_hex(6)[1:]


class Database:
    """One SQLite file, for any number of threads and processes. A commit is durable."""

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
        with closing(self._connect()) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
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
        """Open a transaction that sees one moment, and never waits for a writer."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """Open a transaction that commits unless the block raises."""
        with self._writing, self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def erase_log(self) -> None:
        """Empty the write-ahead log, where deleted rows would linger."""
        with self._writing, closing(self._connect(patience=1)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            with self._borrowed() as connection, connection:
                connection.execute(begin)
                yield connection
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith(_MENDABLE):
                raise UnavailableError(f"The catalogue cannot be used: {error}.") from error
            raise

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

    def _connect(self, patience: float = 30) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self._file, timeout=patience, isolation_level=None, check_same_thread=False
        )
        connection.row_factory = sqlite3.Row
        connection.executescript(
            "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
            "PRAGMA cache_size = -256;"  # kB for each connection; the system caches the file too
        )
        return connection
