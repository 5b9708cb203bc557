"""What a job has found. All of it can be read while the job runs."""

import re
from collections.abc import Callable, Hashable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from seqplan.http import files
from seqplan.http.bodies import body_of, takes
from seqplan.http.changes import wait_for
from seqplan.http.context import Backend, TheBackend, TheUser
from seqplan.http.routes.jobs import TheJob
from seqplan.http.study import StudyOutline, outline
from seqplan_service.advice.types import Advice
from seqplan_service.downloads import writers
from seqplan_service.errors import UnavailableError
from seqplan_service.findings.types import Findings
from seqplan_service.views import Job, User
from seqplan_workers.engine.counts import CountsPart
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.spec.advice import AdviceRequest
from seqplan_workers.spec.text import write_spec

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Results"])

_SECONDS_BETWEEN_LOOKS = 5
_MOST_GENES = 1_000_000
_GENES = re.compile(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*")

Table = Annotated[
    str,
    Path(
        description="`summary`, `recovery`, `densities`, `ranks`, `replicates`, or see `tables`.",
        examples=["summary"],
    ),
]
Number = Annotated[int, Path(ge=0, le=10**9, examples=[0])]


class _Sender:
    """Sends what a writer makes of the results of the job in the URL."""

    def __init__(self, job: Job, user: User, backend: Backend) -> None:
        self._job, self._user, self._backend = job, user, backend

    async def __call__(
        self, file_name: str, write: Callable[..., None], *arguments: Hashable
    ) -> Response:
        download = await self._backend.slowly(
            self._backend.downloads.of_results, self._user, self._job.id, write, *arguments
        )
        return await files.respond(download, files.headers_for(self._job.name, file_name))


async def _sender(job: TheJob, user: TheUser, backend: TheBackend) -> _Sender:
    return _Sender(job, user, backend)


async def _advised(job: Job, user: User, backend: Backend) -> Job:
    """Wait while a job that has ended works out new advice, which heads what is made of it."""
    with backend.changes.of(job.id) as changed:
        while True:
            job = await run_in_threadpool(backend.service.jobs.get, user, job.id)
            if not (job.state.finished and job.advice_due):
                return job
            if backend.changes.stopping:
                raise UnavailableError("The service is stopping.")
            await wait_for(changed, _SECONDS_BETWEEN_LOOKS)


async def _sender_once_advised(job: TheJob, user: TheUser, backend: TheBackend) -> _Sender:
    return _Sender(await _advised(job, user, backend) if job.advice_due else job, user, backend)


Send = Annotated[_Sender, Depends(_sender)]
SendAdvised = Annotated[_Sender, Depends(_sender_once_advised)]


@router.get("/spec")
def get_spec(job: TheJob, user: TheUser, backend: TheBackend) -> dict[str, Any]:
    """The spec with its seed and defaults filled in. It reruns the study."""
    return backend.service.jobs.spec(user, job.id)


@router.get("/spec.yaml", response_class=Response, responses=files.gives("yaml"))
def get_spec_as_yaml(job: TheJob, user: TheUser, backend: TheBackend) -> Response:
    """The same spec as YAML."""
    text = write_spec(backend.service.jobs.spec(user, job.id))
    return Response(text, headers=files.headers_for(job.name, "spec.yaml"))


@router.get("/study")
def get_study(job: TheJob, user: TheUser, backend: TheBackend) -> StudyOutline:
    """The scenarios and pipelines that the tables number, and the fields that vary."""
    return outline(backend.service.jobs.study(user, job.id))


@router.get("/findings", response_model=Findings)
async def get_findings(send: Send) -> Response:
    """What the job has found, as typed facts, with the advice and the answer in sentences."""
    return await send("findings.json", writers.findings)


@router.get("/answer")
async def get_answer(send: SendAdvised) -> Response:
    """The findings in plain sentences, as on page one of the report."""
    return await send("answer.json", writers.answer)


@router.get("/figures")
async def list_figures(send: SendAdvised) -> Response:
    """The name and caption of each figure that suits this study."""
    return await send("figures.json", writers.figure_names)


@router.get(
    "/figures/{name}.{suffix}", response_class=Response, responses=files.gives("png", "svg", "pdf")
)
async def get_figure(
    name: Annotated[str, Path(examples=["samples"])],
    suffix: Annotated[Literal["png", "svg", "pdf"], Path(examples=["png"])],
    send: SendAdvised,
) -> Response:
    """One figure."""
    return await send(f"{name}.{suffix}", writers.figure, name, suffix)


@router.get("/report.pdf", response_class=Response, responses=files.gives("pdf"))
async def get_report(send: SendAdvised) -> Response:
    """The report."""
    return await send("report.pdf", writers.report)


@router.get("/results.zarr.zip", response_class=Response, responses=files.gives("zip"))
async def get_archive(send: Send) -> Response:
    """Everything that the job stored. Unzipped, it opens with `xarray.open_zarr`."""
    return await send("results.zarr.zip", writers.archive)


@router.get(
    "/counts/{scenario}/{replicate}.{suffix}",
    response_class=Response,
    responses=files.gives("csv", "h5ad"),
)
async def get_counts(
    job: TheJob,
    scenario: Number,
    replicate: Number,
    suffix: Annotated[Literal["csv", "h5ad"], Path(examples=["csv"])],
    user: TheUser,
    backend: TheBackend,
    part: CountsPart = "study",
    genes: Annotated[str | None, Query(description="Positions from 0, as in `0-9,25`.")] = None,
) -> Response:
    """One replicate's counts and labels, with a row for each sample."""
    draw = (scenario, replicate, part, None if genes is None else _gene_numbers(genes))
    download = await backend.slowly(backend.downloads.counts, user, job.id, draw, suffix)
    file_name = f"{part}-counts-{scenario}-{replicate}.{suffix}"
    return await files.respond(download, files.headers_for(job.name, file_name))


@router.post(
    "/advice",
    response_model=Advice,
    openapi_extra=takes(AdviceRequest, {"target_error": 0.2, "metric": "error"}),
)
async def ask_for_advice(
    job: TheJob,
    body: Annotated[AdviceRequest, body_of(AdviceRequest)],
    user: TheUser,
    backend: TheBackend,
) -> Response:
    """The design to run for these prices and this target, and the cost frontier.

    The owner's request replaces the job's own. Anyone else gets an answer, and changes nothing.
    """
    request = await backend.slowly(backend.service.jobs.ask_for_advice, user, job.id, body)
    if user.name == job.owner:
        await _advised(job, user, backend)
    download = await backend.slowly(backend.downloads.advice, user, job.id, request)
    return await files.respond(download, files.headers_for(job.name, "advice.json"))


@router.get("/advice", response_model=Advice)
async def get_advice(send: SendAdvised) -> Response:
    """The job's own advice."""
    return await send("advice.json", writers.own_advice)


@router.get("/justification.txt", response_class=Response, responses=files.gives("txt"))
async def get_justification(send: SendAdvised) -> Response:
    """A paragraph that justifies the recommended sample sizes, to paste into a proposal."""
    return await send("justification.txt", writers.justification)


@router.get("/tables")
async def list_tables(send: Send) -> Response:
    """The names of the tables that have rows, apart from `replicates`."""
    return await send("tables.json", writers.table_names)


@router.get("/{table}.csv", response_class=Response, responses=files.gives("csv"))
async def get_table_as_csv(table: Table, request: Request, send: Send) -> Response:
    """A table as CSV. Any of its columns filters it, as in `?metric=error&samples=60`."""
    return await send(f"{table}.csv", writers.table, table, "csv", _filters(request))


@router.get("/{table}")
async def get_table(table: Table, request: Request, send: Send) -> Response:
    """A table as a list of rows. Any of its columns filters it, as in `?scenario=0&scenario=3`."""
    return await send(f"{table}.json", writers.table, table, "json", _filters(request))


def _filters(request: Request) -> writers.Filters:
    return tuple(sorted(request.query_params.multi_items()))


def _gene_numbers(text: str) -> tuple[range, ...]:
    spans = [_GENES.fullmatch(piece) for piece in text.split(",")]
    ranges = [range(int(span[1]), int(span[2] or span[1]) + 1) for span in spans if span]
    if len(ranges) < len(spans) or not all(ranges) or sum(map(len, ranges)) > _MOST_GENES:
        raise SpecError(Problem("genes", "must be gene numbers or rising ranges, as in 0-9,25"))
    return tuple(ranges)
