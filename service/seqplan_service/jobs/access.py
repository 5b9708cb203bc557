"""Who may read a job, and who may change it."""

from sqlite3 import Connection

from seqplan_service.catalogue import jobs
from seqplan_service.errors import ForbiddenError
from seqplan_service.views import Job, User


def visible_job(connection: Connection, user: User, job_id: str) -> Job:
    job = jobs.get(connection, job_id)
    if not (job.shared or user.acts_for(job.owner)):
        raise jobs.no_such_job(job_id)
    return job


def owned_job(connection: Connection, user: User, job_id: str) -> Job:
    job = visible_job(connection, user, job_id)
    if not user.acts_for(job.owner):
        raise ForbiddenError(f"Only its owner, {job.owner}, may change this job.")
    return job
