"""The JSON that is kept with a job."""

from sqlite3 import Connection

from seqplan_service.catalogue.jobs import no_such_job
from seqplan_workers.spec.study import Study


def put(connection: Connection, job_id: str, name: str, body: str) -> bool:
    """Keep a document, and tell whether that changed anything."""
    query = """
        INSERT INTO documents VALUES (?, ?, ?)
        ON CONFLICT (job, name) DO UPDATE SET body = excluded.body WHERE body != excluded.body
    """
    return connection.execute(query, (job_id, name, body)).rowcount > 0


def get(connection: Connection, job_id: str, name: str) -> str:
    query = "SELECT body FROM documents WHERE job = ? AND name = ?"
    row = connection.execute(query, (job_id, name)).fetchone()
    if row is None:
        raise no_such_job(job_id)
    return row["body"]


def study(connection: Connection, job_id: str) -> Study:
    return Study.model_validate_json(get(connection, job_id, "study"))


def all_but_study(connection: Connection, job_id: str) -> dict[str, str]:
    query = "SELECT name, body FROM documents WHERE job = ? AND name != 'study'"
    return dict(connection.execute(query, (job_id,)))
