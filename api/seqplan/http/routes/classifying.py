"""A classifier to take away, and its predictions for new samples."""

import tempfile
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi import Path as InPath

from seqplan.http import files
from seqplan.http.context import Backend, TheBackend, TheUser
from seqplan.http.routes.jobs import TheJob
from seqplan.http.uploads import (
    FIXED_BY_MODEL,
    PREDICTION_FORM,
    describe_form,
    read_form,
    unpack_prediction,
)
from seqplan_service.classifying.types import (
    ModelSummary,
    PredictionOrder,
    PredictionResults,
)
from seqplan_service.views import User
from seqplan_workers.checking import checked
from seqplan_workers.trained.request import ModelRequest

router = APIRouter(prefix="/v1", tags=["Models"])

_FORM = describe_form(PREDICTION_FORM, leaving_out=FIXED_BY_MODEL)


def _described(name: str) -> object:
    return Query(description=ModelRequest.model_fields[name].description)


async def _model_request(
    request: Request,
    sensitivity: Annotated[float | None, _described("sensitivity")] = None,
    specificity: Annotated[float | None, _described("specificity")] = None,
    pipeline: Annotated[int | None, _described("pipeline")] = None,
) -> ModelRequest:
    """The arguments are for /docs. The whole query is checked, so that a misspelling is refused."""
    return checked(ModelRequest, request.query_params, "")


TheModelRequest = Annotated[ModelRequest, Depends(_model_request)]


@router.get("/jobs/{job_id}/model", response_model=ModelSummary)
async def describe_model(
    job: TheJob, asked: TheModelRequest, user: TheUser, backend: TheBackend
) -> Response:
    """Fit an evaluation's best pipeline to all its samples, and say what to expect of it."""
    download = await backend.slowly(backend.downloads.model, user, job.id, asked, False)
    return await files.respond(download, files.headers_for(job.name, "model.json"))


@router.get("/jobs/{job_id}/model.json", response_class=Response, responses=files.gives("json"))
async def get_model_file(
    job: TheJob, asked: TheModelRequest, user: TheUser, backend: TheBackend
) -> Response:
    """That model's file. Only the owner of the job's dataset gets it."""
    download = await backend.slowly(backend.downloads.model, user, job.id, asked, True)
    return await files.respond(download, files.headers_for(job.name, "model.json", attached=True))


@router.post("/predictions", response_model=PredictionResults, openapi_extra=_FORM)
async def predict(request: Request, user: TheUser, backend: TheBackend) -> Response:
    """Classify new samples with a model file, or a job's model. With a sheet, validate it too.

    Nothing is kept, so the answer holds the files as well.
    """
    return await _predictions(request, user, backend, "json")


@router.post(
    "/predictions.{suffix}",
    response_class=Response,
    responses=files.gives("csv", "pdf"),
    openapi_extra=_FORM,
)
async def predict_to_file(
    suffix: Annotated[Literal["csv", "pdf"], InPath(examples=["csv"])],
    request: Request,
    user: TheUser,
    backend: TheBackend,
) -> Response:
    """The same, as the table of predictions alone, or the validation report alone."""
    return await _predictions(request, user, backend, suffix)


async def _predictions(request: Request, user: User, backend: Backend, suffix: str) -> Response:
    def unpack(user: User) -> PredictionOrder:
        return unpack_prediction(form, Path(folder))

    with tempfile.TemporaryDirectory(dir=backend.service.scratch) as folder:
        async with read_form(request, "counts", user, backend) as form:
            order = await backend.slowly(unpack, user)
        download = backend.downloads.predictions(user, order, suffix)
        return await files.respond(download, files.headers_for("", f"predictions.{suffix}"))
