"""Datasets' records."""

import json
import time
from sqlite3 import Connection, Row
from typing import Any

from seqplan_service.errors import NotFoundError
from seqplan_service.views import DatasetRecord, Page, User


def no_such_dataset(dataset_id: str) -> NotFoundError:
    return NotFoundError(f"There is no dataset {dataset_id!r}.")


def insert(connection: Connection, description: Any, **columns: Any) -> None:
    connection.execute(
        "INSERT INTO datasets VALUES "
        "(:id, :name, :owner, :labelled, :content_hash, :disk_bytes, :created, :description)",
        columns | {"created": time.time(), "description": json.dumps(description)},
    )


def get(connection: Connection, dataset_id: str) -> DatasetRecord:
    return _record(_row(connection, dataset_id))


def exists(connection: Connection, dataset_id: str) -> bool:
    return bool(connection.execute("SELECT 1 FROM datasets WHERE id = ?", (dataset_id,)).fetchone())


def content_hash(connection: Connection, dataset_id: str) -> str:
    return _row(connection, dataset_id)["content_hash"]


def page(connection: Connection, user: User, limit: int, offset: int) -> Page[DatasetRecord]:
    matching, values = "FROM datasets WHERE ? OR owner = ?", (user.admin, user.name)
    total = connection.execute(f"SELECT count(*) {matching}", values).fetchone()[0]
    rows = connection.execute(
        f"SELECT * {matching} ORDER BY rowid DESC LIMIT ? OFFSET ?",
        (*values, limit, min(offset, total)),
    )
    return Page[DatasetRecord](items=[_record(row) for row in rows], total=total)


def delete(connection: Connection, dataset_id: str) -> None:
    connection.execute("DELETE FROM datasets WHERE id = ?", (dataset_id,))


def _row(connection: Connection, dataset_id: str) -> Row:
    row = connection.execute("SELECT * FROM datasets WHERE id = ?", (dataset_id,)).fetchone()
    if row is None:
        raise no_such_dataset(dataset_id)
    return row


def _record(row: Row) -> DatasetRecord:
    return DatasetRecord.model_validate(dict(row) | {"description": json.loads(row["description"])})


def exist(connection: Connection) -> bool:
    return connection.execute("SELECT 1 FROM datasets LIMIT 1").fetchone() is not None
