"""Datasets' records. Datasets that come from one upload share its counts."""

import json
import time
from sqlite3 import Connection, Row
from typing import Any, NamedTuple

from seqplan_service.errors import NotFoundError
from seqplan_service.views import DatasetRecord, Page, User


class Whereabouts(NamedTuple):
    """What it takes to load a dataset."""

    upload: str  # names the store's group
    annotation: str | None  # JSON, in place of the sheet and classes in that group


def no_such_dataset(dataset_id: str) -> NotFoundError:
    return NotFoundError(f"There is no dataset {dataset_id!r}.")


def insert(
    connection: Connection, description: Any, annotation: str | None = None, **columns: Any
) -> None:
    connection.execute(
        "INSERT INTO datasets VALUES (:id, :name, :owner, :labelled, :content_hash, :disk_bytes, "
        ":now, :description, :upload, :now)",
        columns | {"now": time.time(), "description": json.dumps(description)},
    )
    if annotation:
        connection.execute("INSERT INTO annotations VALUES (?, ?)", (columns["id"], annotation))


def get(connection: Connection, dataset_id: str) -> DatasetRecord:
    return _record(_row(connection, dataset_id))


def exists(connection: Connection, dataset_id: str) -> bool:
    return bool(connection.execute("SELECT 1 FROM datasets WHERE id = ?", (dataset_id,)).fetchone())


def content_hash(connection: Connection, dataset_id: str) -> str:
    return _row(connection, dataset_id)["content_hash"]


def whereabouts(connection: Connection, dataset_id: str) -> Whereabouts:
    query = "SELECT body FROM annotations WHERE dataset = ?"
    annotation = connection.execute(query, (dataset_id,)).fetchone()
    return Whereabouts(_row(connection, dataset_id)["upload"], annotation and annotation[0])


def page(
    connection: Connection, user: User, limit: int, offset: int, by_upload: bool = False
) -> Page[DatasetRecord]:
    """With `by_upload`, an owner's datasets of one upload are listed as the one chosen last."""
    # Beside max(), SQLite takes the other columns from the row that has the maximum.
    latest, kind = ("chosen", "upload, owner") if by_upload else ("rowid", "rowid")
    matching, values = (
        f"FROM datasets WHERE ? OR owner = ? GROUP BY {kind}",
        (user.admin, user.name),
    )
    total = connection.execute(f"SELECT count(*) FROM (SELECT 1 {matching})", values).fetchone()[0]
    ids = connection.execute(
        f"SELECT id, max({latest}) {matching} ORDER BY 2 DESC LIMIT ? OFFSET ?",
        (*values, limit, min(offset, total)),
    ).fetchall()
    return Page[DatasetRecord](items=[get(connection, row["id"]) for row in ids], total=total)


def of_upload(connection: Connection, upload: str, owner: str) -> list[str]:
    query = "SELECT id FROM datasets WHERE upload = ? AND owner = ?"
    return [row[0] for row in connection.execute(query, (upload, owner))]


def choose_again(connection: Connection, upload: str, owner: str, content_hash: str) -> str | None:
    """Mark as chosen the owner's dataset that has this content, and return its id, if any."""
    query = "SELECT id FROM datasets WHERE upload = ? AND owner = ? AND content_hash = ?"
    found = connection.execute(query, (upload, owner, content_hash)).fetchone()
    if found:
        connection.execute("UPDATE datasets SET chosen = ? WHERE id = ?", (time.time(), found[0]))
    return found and found[0]


def rename(connection: Connection, upload: str, owner: str, name: str) -> None:
    query = "UPDATE datasets SET name = ? WHERE upload = ? AND owner = ?"
    connection.execute(query, (name, upload, owner))


def delete(connection: Connection, dataset_id: str) -> bool:
    """Return whether its counts are still in use. Their disk is then charged to the next user."""
    upload, annotation = whereabouts(connection, dataset_id)
    counts_bytes = _row(connection, dataset_id)["disk_bytes"] - len(annotation or "")
    connection.execute("DELETE FROM datasets WHERE id = ?", (dataset_id,))
    heirs = connection.execute(
        "UPDATE datasets SET disk_bytes = disk_bytes + ? "
        "WHERE rowid = (SELECT min(rowid) FROM datasets WHERE upload = ?)",
        (counts_bytes, upload),
    )
    return heirs.rowcount > 0


def exist(connection: Connection) -> bool:
    return connection.execute("SELECT 1 FROM datasets LIMIT 1").fetchone() is not None


def _row(connection: Connection, dataset_id: str) -> Row:
    row = connection.execute("SELECT * FROM datasets WHERE id = ?", (dataset_id,)).fetchone()
    if row is None:
        raise no_such_dataset(dataset_id)
    return row


def _record(row: Row) -> DatasetRecord:
    return DatasetRecord.model_validate(dict(row) | {"description": json.loads(row["description"])})
