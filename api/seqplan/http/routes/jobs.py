"""Submitting jobs, following them and changing them."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse
from pydantic import BaseModel, Field

from seqplan.http.bodies import TAKES_SPEC, SpecBody, body_of, takes
from seqplan.http.changes import wait_for
from seqplan.http.context import (
    JobId,
    Limit,
    Offset,
    TheBackend,
    TheUser,
    require_token,
    token_holder,
)
from seqplan_service.errors import NotFoundError
from seqplan_service.views import Event, Job, Page, State
from seqplan_workers.settings import Settings

router = APIRouter(prefix="/v1/jobs", tags=["Jobs"])

_SECONDS_BETWEEN_EVENTS = 0.1
_SECONDS_BETWEEN_LOOKS = 2  # the time left, and what a job waits for, change unannounced


class Extension(Settings):
    replicates: int = Field(ge=1)
    """The new total for every scenario."""


class Sharing(Settings):
    shared: bool
    """Whether every user may read the results."""


class Log(BaseModel):
    events: list[Event]


@router.get("/{job_id}")
async def get_job(
    job_id: JobId,
    request: Request,
    user: TheUser,
    backend: TheBackend,
    wait: Annotated[float, Query(ge=0, le=60, description="Seconds to wait for its end.")] = 0,
) -> Job:
    """The job's state and progress."""
    deadline = time.monotonic() + wait
    with backend.changes.of(job_id) as changed:
        while True:
            job = await run_in_threadpool(backend.service.jobs.get, user, job_id)
            left = deadline - time.monotonic()
            if job.is_idle or left <= 0 or backend.changes.stopping:
                return job
            await wait_for(changed, min(left, _SECONDS_BETWEEN_LOOKS))
            require_token(request)


@router.post("", status_code=202, openapi_extra=TAKES_SPEC)
async def submit_job(
    spec: SpecBody,
    response: Response,
    user: TheUser,
    backend: TheBackend,
    idempotency_key: Annotated[
        str | None, Header(max_length=255, description="The same key again gives the same job.")
    ] = None,
) -> Job:
    """Queue a study. The body is its spec, in YAML or JSON."""
    job = await backend.slowly(backend.service.jobs.submit, user, spec, idempotency_key or None)
    backend.downloads.warm_up(user)
    response.headers["Location"] = f"{router.prefix}/{job.id}"
    return job


@router.get("")
def list_jobs(
    user: TheUser,
    backend: TheBackend,
    state: State | None = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> Page[Job]:
    """Your jobs and those shared with the lab, newest first."""
    return backend.service.jobs.page(user, limit, offset, state)


def _visible_job(job_id: JobId, user: TheUser, backend: TheBackend) -> Job:
    return backend.service.jobs.get(user, job_id)


TheJob = Annotated[Job, Depends(_visible_job)]


@router.get("/{job_id}/events", response_class=EventSourceResponse)
async def follow_job(job: TheJob, request: Request, backend: TheBackend) -> AsyncIterator[Job]:
    """The job as a server-sent event whenever it changes, until it has finished."""
    with backend.changes.of(job.id) as changed, suppress(NotFoundError):
        sent = None
        while not backend.changes.stopping and (user := token_holder(request)):
            job = await run_in_threadpool(backend.service.jobs.get, user, job.id)
            if job != sent:
                yield (sent := job)
            if job.is_idle:
                return
            await asyncio.sleep(_SECONDS_BETWEEN_EVENTS)
            await wait_for(changed, _SECONDS_BETWEEN_LOOKS)


@router.get("/{job_id}/log")
def get_log(job_id: JobId, user: TheUser, backend: TheBackend) -> Log:
    """What has happened to the job."""
    return Log(events=backend.service.jobs.events(user, job_id))


@router.post("/{job_id}/cancel")
def cancel_job(job_id: JobId, user: TheUser, backend: TheBackend) -> Job:
    """Stop the job and keep its results."""
    return backend.service.jobs.cancel(user, job_id)


@router.post("/{job_id}/extend", openapi_extra=takes(Extension, {"replicates": 40}))
async def extend_job(
    job: TheJob, body: Annotated[Extension, body_of(Extension)], user: TheUser, backend: TheBackend
) -> Job:
    """Raise the number of replicates. The present number resumes a cancelled or failed job."""
    return await backend.slowly(backend.service.jobs.extend, user, job.id, body.replicates)


@router.post("/{job_id}/rerun", status_code=202)
async def rerun_job(job_id: JobId, response: Response, user: TheUser, backend: TheBackend) -> Job:
    """Queue a new job with the same spec and seed."""
    job = await backend.slowly(backend.service.jobs.rerun, user, job_id)
    response.headers["Location"] = f"{router.prefix}/{job.id}"
    return job


@router.put("/{job_id}/sharing", openapi_extra=takes(Sharing, {"shared": True}))
def share_job(
    job: TheJob, body: Annotated[Sharing, body_of(Sharing)], user: TheUser, backend: TheBackend
) -> Job:
    """Let every user read the job's results, or stop that."""
    return backend.service.jobs.share(user, job.id, body.shared)


@router.delete("/{job_id}", status_code=204)
async def delete_job(job_id: JobId, user: TheUser, backend: TheBackend) -> None:
    """Remove the job and its data."""
    await backend.slowly(backend.service.jobs.delete, user, job_id)
    backend.downloads.forget(job_id)
