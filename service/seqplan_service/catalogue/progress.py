"""Which of a job's results are done, and where they are."""

from collections.abc import Iterable
from sqlite3 import Connection

import numpy as np

from seqplan_service.catalogue import documents
from seqplan_service.store.committed import Committed
from seqplan_service.store.paths import job_path
from seqplan_service.store.pieces import Piece
from seqplan_service.store.storage import Storage

_COUNT = np.dtype("<i8")


def begin(connection: Connection, job_id: str, scenarios: int) -> None:
    zeros = np.zeros(scenarios, _COUNT).tobytes()
    connection.execute("INSERT INTO prefixes VALUES (?, ?, ?, 0)", (job_id, zeros, zeros))


def load(connection: Connection, storage: Storage, job_id: str) -> Committed:
    study = documents.study(connection, job_id)
    row = connection.execute("SELECT * FROM prefixes WHERE job = ?", (job_id,)).fetchone()
    bodies = connection.execute("SELECT body FROM pieces WHERE job = ?", (job_id,))
    return Committed(
        storage,
        job_path(job_id),
        study,
        done=np.frombuffer(row["done"], _COUNT).copy(),
        stored=np.frombuffer(row["stored"], _COUNT).copy(),
        pieces=[Piece.from_bytes(body) for (body,) in bodies],
        has_notes=bool(row["has_notes"]),
    )


def done(connection: Connection, job_id: str) -> list[int]:
    """The replicates of each scenario that are done without a gap."""
    row = connection.execute("SELECT done FROM prefixes WHERE job = ?", (job_id,)).fetchone()
    return np.frombuffer(row["done"], _COUNT).tolist()


def save_prefixes(connection: Connection, job_id: str, committed: Committed) -> None:
    prefixes = [prefix.astype(_COUNT).tobytes() for prefix in (committed.done, committed.stored)]
    query = "UPDATE prefixes SET done = ?, stored = ?, has_notes = ? WHERE job = ?"
    connection.execute(query, (*prefixes, committed.has_notes, job_id))


def add_pieces(connection: Connection, job_id: str, pieces: Iterable[Piece]) -> None:
    rows = ((job_id, piece.to_bytes()) for piece in pieces)
    connection.executemany("INSERT INTO pieces (job, body) VALUES (?, ?)", rows)


def replace_pieces(connection: Connection, job_id: str, pieces: Iterable[Piece]) -> None:
    connection.execute("DELETE FROM pieces WHERE job = ?", (job_id,))
    add_pieces(connection, job_id, pieces)


def groups(connection: Connection, job_id: str) -> dict[str, str]:
    """Return the content hash of each wholly written group under the job's, by its path."""
    query = "SELECT path, content_hash FROM groups WHERE job = ?"
    return dict(connection.execute(query, (job_id,)))


def add_group(connection: Connection, job_id: str, path: str, content_hash: str) -> None:
    connection.execute("INSERT INTO groups VALUES (?, ?, ?)", (job_id, path, content_hash))
