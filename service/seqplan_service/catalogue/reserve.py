"""Room on the catalogue's disk, set aside so that data can be deleted when that disk is full."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from seqplan_service.catalogue.database import Database
from seqplan_service.errors import UnavailableError

# SQLite logs every page that a deletion clears: a job's study, and its results that wait there.
_BYTES = 16 * 2**20


class Reserve:
    def __init__(self, database: Database, file: Path) -> None:
        self._database, self._file = database, file

    def fill(self) -> None:
        """Set the room aside, or as much of it as there is."""
        with suppress(OSError):
            if not self._file.exists() or self._file.stat().st_size < _BYTES:
                self._file.write_bytes(bytes(_BYTES))

    def release(self) -> None:
        with suppress(OSError):
            self._file.unlink()

    def commit(self, deletion: Callable[[Connection], None]) -> None:
        """Run a transaction, in the reserved room if there is no other."""
        try:
            with self._database.write() as connection:
                deletion(connection)
        except UnavailableError:
            self.release()
            with self._database.write() as connection:
                deletion(connection)
