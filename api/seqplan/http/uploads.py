"""Taking a dataset's files and reading options from a multipart form."""

import shutil
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request

from seqplan.http.context import Backend
from seqplan_service.classifying.types import PredictionOrder
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.views import User
from seqplan_workers.checking import checked, refuse_unknown
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.trained.request import ModelRequest
from seqplan_workers.trained.size_limit import check_size

_MOST_FILES = 5_002  # one for each sample, the sheet and a model
_FILE = {"type": "string", "format": "binary", "contentMediaType": "application/octet-stream"}
_LISTS = ("classes", "ignore")
FIXED_BY_MODEL = ("classes", "positive")

SHEET_FORM = {"sheet": {**_FILE, "description": "The sample sheet."}}
DATASET_FORM = {
    "counts": {"type": "array", "items": _FILE, "description": "A table, or a file a sample."},
    **SHEET_FORM,
    "name": {"type": "string", "default": "", "description": "What to call the dataset."},
}
PREDICTION_FORM = {
    "counts": DATASET_FORM["counts"],
    "model": {**_FILE, "description": "A model.json."},
    "job": {"type": "string", "description": "In place of a file, the job whose model to use."},
    **ModelRequest.model_json_schema()["properties"],
    "sheet": {**_FILE, "description": "The samples' true classes, to validate the model."},
}


class Upload(NamedTuple):
    """The arguments of `Datasets.add`. A file is its name as sent, and where it now is."""

    counts: list[tuple[str, Path]]
    sheet: tuple[str, Path] | None
    options: ReadOptions
    name: str


def describe_form(fields: dict[str, Any], leaving_out: Collection[str] = ()) -> dict[str, Any]:
    """Describe a form to /docs, as a route's `openapi_extra`. Its first field is required."""
    options = ReadOptions.model_json_schema()["properties"]
    properties = fields | {name: options[name] for name in options if name not in leaving_out}
    schema = {"type": "object", "required": [next(iter(fields))], "properties": properties}
    return {
        "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}
    }


@asynccontextmanager
async def read_form(
    request: Request, required: str, user: User, backend: Backend
) -> AsyncIterator[FormData]:
    """Files wait on disk until they are read, so several uploads at once must fit the quota."""
    if not request.headers.get("Content-Type", "").lower().startswith("multipart/form-data"):
        raise _missing(required)
    most, arriving = request.app.state.max_upload, backend.arriving_bytes
    size = min(int(request.headers.get("Content-Length", most)), most)
    arriving[user.name] += size
    try:
        if arriving[user.name] > size:
            await backend.slowly(backend.service.datasets.require_room, user, arriving[user.name])
        async with request.form(
            max_files=_MOST_FILES, max_fields=10_100, max_part_size=2048
        ) as form:
            yield form
    finally:
        arriving[user.name] -= size


def unpack(form: FormData, fields: dict[str, Any], folder: Path) -> Upload:
    """Check the form, and save its files in `folder` under names of our own."""
    refuse_unknown(form.keys(), [*fields, *ReadOptions.model_fields], "")
    counts, sheets = _files(form, "counts"), _files(form, "sheet")
    if not _files(form, required := next(iter(fields))):
        raise _missing(required)
    if len(sheets) > 1:
        raise SpecError(Problem("sheet", "must be a single file"))
    options = checked(ReadOptions, _written(form, ReadOptions.model_fields), "")
    saved = [_save(file, folder / str(number)) for number, file in enumerate(counts + sheets)]
    return Upload(
        saved[: len(counts)], saved[-1] if sheets else None, options, _text(form, "name") or ""
    )


def unpack_prediction(form: FormData, folder: Path) -> PredictionOrder:
    refuse_unknown(
        form.keys(), [*PREDICTION_FORM, *ReadOptions.model_fields.keys() - {*FIXED_BY_MODEL}], ""
    )
    files, job = _files(form, "model"), _text(form, "job")
    asked = _written(form, ModelRequest.model_fields)
    if len(files) + bool(job) != 1:
        raise SpecError(Problem("model", "give one model file, or else the job whose model to use"))
    if files and asked:
        raise SpecError(Problem(next(iter(asked)), "goes with a job: a model file has it settled"))
    for file in files:
        check_size(file.size or 0)
    model = (job, checked(ModelRequest, asked, "")) if job else _save(files[0], folder / "model")[1]
    return PredictionOrder(model, *unpack(form, PREDICTION_FORM, folder)[:3])


def _written(form: FormData, names: Collection[str]) -> dict[str, Any]:
    texts = {name: _text(form, name) for name in names}
    return {name: value for name, value in texts.items() if value}  # a form sends blanks


def _missing(field: str) -> SpecError:
    message = f"is required: send a file in a form, as in -F {field}=@{field}.csv"
    return SpecError(Problem(field, message))


def _files(form: FormData, name: str) -> list[UploadFile]:
    values = form.getlist(name)
    if any(value for value in values if isinstance(value, str)):
        raise SpecError(Problem(name, f"must be a file, not its name, as in -F {name}=@FILE"))
    return [
        file for file in values if isinstance(file, UploadFile) and (file.filename or file.size)
    ]


def _text(form: FormData, name: str) -> Any:
    values = [value for value in form.getlist(name) if value != ""]
    if not all(isinstance(value, str) for value in values):
        raise SpecError(Problem(name, "must be text, not a file"))
    if name in _LISTS:
        return values
    if len(values) > 1:
        raise SpecError(Problem(name, "is given twice; keep one"))
    return values[0] if values else None


def _save(file: UploadFile, path: Path) -> tuple[str, Path]:
    with file.file as spooled, path.open("wb") as saved:
        shutil.copyfileobj(spooled, saved, 2**20)
    return file.filename or "file", path
