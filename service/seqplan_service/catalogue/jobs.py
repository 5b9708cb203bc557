"""Jobs' records and their event logs."""

import json
import time
from sqlite3 import Connection, Row
from typing import Any, NamedTuple

from seqplan_service.errors import NotFoundError
from seqplan_service.views import Event, Job, Page, Progress, State, User
from seqplan_workers.study import Study

ADVICE_DUE = "advice_due"  # the name of a document
_UNFINISHED = "state IN ('queued', 'running')"
_DUE = f"EXISTS (SELECT 1 FROM documents WHERE job = jobs.id AND documents.name = '{ADVICE_DUE}')"
_COLUMNS = f"*, {_DUE} AS advice_due"


class Usage(NamedTuple):
    """What counts against a user's limits."""

    queued_jobs: int
    queued_results: int
    disk_bytes: int


def no_such_job(job_id: str) -> NotFoundError:
    return NotFoundError(f"There is no job {job_id!r}.")


def insert(connection: Connection, job_id: str, owner: str, study: Study, **columns: Any) -> None:
    columns |= {
        "id": job_id,
        "name": study.name,
        "owner": owner,
        "total": int(study.replicates_by_scenario.sum()),
        "scenarios": len(study.scenarios),
        "pipelines": len(study.pipelines),
        "replicates": study.replicates,
        "seed": str(study.seed),
        "metrics": json.dumps(study.metrics),
        "datasets": json.dumps(list(study.datasets)),
        "created": time.time(),
    }
    marks = ", ".join(f":{name}" for name in columns)
    connection.execute(f"INSERT INTO jobs ({', '.join(columns)}) VALUES ({marks})", columns)


def get(connection: Connection, job_id: str) -> Job:
    row = connection.execute(f"SELECT {_COLUMNS} FROM jobs WHERE id = ?", (job_id,)).fetchone()
    if row is None:
        raise no_such_job(job_id)
    return _job(row)


def by_idempotency_key(connection: Connection, owner: str, key: str) -> tuple[Job, str] | None:
    """Return the job that a key made, and the hash of the request that made it."""
    query = f"SELECT {_COLUMNS} FROM jobs WHERE owner = ? AND idempotency_key = ?"
    row = connection.execute(query, (owner, key)).fetchone()
    return None if row is None else (_job(row), row["request_hash"])


def page(
    connection: Connection, user: User, state: State | None, limit: int, offset: int
) -> Page[Job]:
    matching = (
        "FROM jobs WHERE (:admin OR shared OR owner = :name) AND state = coalesce(:state, state)"
    )
    values = {"admin": user.admin, "name": user.name, "state": state, "limit": limit}
    total = connection.execute(f"SELECT count(*) {matching}", values).fetchone()[0]
    rows = connection.execute(
        f"SELECT {_COLUMNS} {matching} ORDER BY rowid DESC LIMIT :limit OFFSET :offset",
        values | {"offset": min(offset, total)},
    )
    return Page[Job](items=[_job(row) for row in rows], total=total)


def update(connection: Connection, job_id: str, **columns: Any) -> None:
    """Set some columns and raise the revision."""
    changes = "".join(f"{name} = :{name}, " for name in columns)
    query = f"UPDATE jobs SET {changes} revision = revision + 1 WHERE id = :id"
    connection.execute(query, columns | {"id": job_id})


def finish(connection: Connection, job_id: str, state: State, message: str) -> None:
    """End a job, unless it has ended already."""
    if not get(connection, job_id).state.finished:
        error = message if state is State.FAILED else None
        update(connection, job_id, state=state, error=error, finished=time.time())
        log(connection, job_id, state, message)


def document_bytes(connection: Connection, job_id: str, leaving_out: str = "") -> int:
    query = "SELECT total(length(CAST(body AS BLOB))) FROM documents WHERE job = ? AND name != ?"
    return round(connection.execute(query, (job_id, leaving_out)).fetchone()[0])


def settle(connection: Connection, job_id: str, stored_bytes: int) -> None:
    """Record that the store holds all of a finished job's results."""
    disk_bytes = stored_bytes + document_bytes(connection, job_id)
    query = f"UPDATE jobs SET settled = 1, disk_bytes = ? WHERE id = ? AND NOT {_UNFINISHED}"
    if connection.execute(query, (disk_bytes, job_id)).rowcount:
        connection.execute("DELETE FROM pieces WHERE job = ?", (job_id,))


def unsettled(connection: Connection) -> list[str]:
    query = f"SELECT id FROM jobs WHERE NOT settled OR {_DUE}"
    return [row[0] for row in connection.execute(query)]


def delete(connection: Connection, job_id: str) -> None:
    connection.execute("DELETE FROM jobs WHERE id = ?", (job_id,))


def needing(connection: Connection, dataset_id: str) -> list[str]:
    """List the unfinished jobs that use a dataset."""
    is_working = f"({_UNFINISHED} OR {_DUE})"
    query = f"SELECT jobs.id FROM jobs, json_each(datasets) WHERE {is_working} AND value = ?"
    return [row[0] for row in connection.execute(query, (dataset_id,))]


def usage(connection: Connection, owner: str, leaving_out: str = "") -> Usage:
    query = f"""
        SELECT total({_UNFINISHED}),
               total(({_UNFINISHED}) * results * (total - done) / (1.0 * scenarios * replicates)),
               total(disk_bytes) + (SELECT total(disk_bytes) FROM datasets WHERE owner = :owner)
        FROM jobs WHERE owner = :owner AND id != :job
    """
    row = connection.execute(query, {"owner": owner, "job": leaving_out}).fetchone()
    return Usage(*map(round, row))


def count_by_state(connection: Connection) -> dict[State, int]:
    counts = dict(connection.execute("SELECT state, count(*) FROM jobs GROUP BY state"))
    return {state: counts.get(state, 0) for state in State}


def log(connection: Connection, job_id: str, kind: str, message: str) -> None:
    query = "INSERT INTO events SELECT id, ?, ?, ? FROM jobs WHERE id = ?"
    connection.execute(query, (time.time(), kind, message, job_id))


def events(connection: Connection, job_id: str) -> list[Event]:
    rows = connection.execute("SELECT * FROM events WHERE job = ? ORDER BY rowid", (job_id,))
    return [Event.model_validate(dict(row)) for row in rows]


def _job(row: Row) -> Job:
    return Job.model_validate(
        dict(row)
        | {
            "progress": Progress(done=row["done"], total=row["total"]),
            "seed": int(row["seed"]),
            "metrics": json.loads(row["metrics"]),
            "datasets": json.loads(row["datasets"]),
        }
    )
