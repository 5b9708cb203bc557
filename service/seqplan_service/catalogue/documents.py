"""The JSON that is kept with a job."""

from sqlite3 import Connection

from seqplan_service.catalogue.jobs import no_such_job
from seqplan_workers.study import Study


def put(connection: Connection, job_id: str, name: str, body: str) -> None:
    connection.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", (job_id, name, body))


def find(connection: Connection, job_id: str, name: str) -> str | None:
    query = "SELECT body FROM documents WHERE job = ? AND name = ?"
    row = connection.execute(query, (job_id, name)).fetchone()
    return row and row["body"]


def get(connection: Connection, job_id: str, name: str) -> str:
    if (body := find(connection, job_id, name)) is None:
        raise no_such_job(job_id)
    return body


def remove(connection: Connection, job_id: str, name: str) -> bool:
    """Tell whether there was such a document."""
    query = "DELETE FROM documents WHERE job = ? AND name = ?"
    return connection.execute(query, (job_id, name)).rowcount > 0


def study(connection: Connection, job_id: str) -> Study:
    return Study.model_validate_json(get(connection, job_id, "study"))


def all_but_study(connection: Connection, job_id: str) -> dict[str, str]:
    query = "SELECT name, body FROM documents WHERE job = ? AND name != 'study'"
    return dict(connection.execute(query, (job_id,)))
