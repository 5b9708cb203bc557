"""A job's advice, and the mark which says that it is due. The request stands in the job's spec."""

import secrets
from sqlite3 import Connection

from seqplan_service.catalogue import documents, jobs


def ask(connection: Connection, job_id: str) -> None:
    """Withdraw the advice. The mark is new each time, so that a late answer can be told apart."""
    documents.remove(connection, job_id, "advice")
    documents.put(connection, job_id, jobs.ADVICE_DUE, secrets.token_hex(8))


def mark(connection: Connection, job_id: str) -> str | None:
    return documents.find(connection, job_id, jobs.ADVICE_DUE)


def give(connection: Connection, job_id: str, asked: str, advice: str) -> None:
    """Keep the advice, unless the request or the results have changed since that mark."""
    if mark(connection, job_id) == asked:
        documents.remove(connection, job_id, jobs.ADVICE_DUE)
        documents.put(connection, job_id, "advice", advice)
        jobs.update(connection, job_id)
        jobs.log(connection, job_id, "advised", "The advice is ready.")


def give_up(connection: Connection, job_id: str, reason: str) -> None:
    if documents.remove(connection, job_id, jobs.ADVICE_DUE):
        jobs.update(connection, job_id)
        jobs.log(connection, job_id, "advice", f"No advice was given. {reason}")
