"""A lab's own counts."""

import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi import Path as InPath
from pydantic import BaseModel, Field, ValidationError

from seqplan.http.bodies import body_of, takes
from seqplan.http.context import DatasetId, Limit, Offset, TheBackend, TheUser
from seqplan.http.routes.specs import SpecText
from seqplan.http.uploads import DATASET_FORM, SHEET_FORM, describe_form, read_form, unpack
from seqplan_service.datasets.class_choices import ClassChoices
from seqplan_service.datasets.donors import chosen_group
from seqplan_service.datasets.kept import KeptSamples, kept_samples
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.roles import Role, roles_of
from seqplan_service.views import DatasetRecord, Page, User
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.settings import Settings
from seqplan_workers.spec.text import write_spec

router = APIRouter(prefix="/v1/datasets", tags=["Datasets"])

_GROUP_HELP = "The sheet's column of donors, or `none`. By default, one that is named like donors."

Group = Annotated[str | None, Query(description=_GROUP_HELP)]
Batch = Annotated[str | None, Query(description="The sheet's column of batches.")]
MinReads = Annotated[str | None, Query(description="Drop shallower libraries.")]


class Naming(Settings):
    name: str = Field(max_length=200)
    """What to call the dataset."""


class FileNames(Settings):
    names: list[str]
    """Each with its folders, as in `salmon/s1/quant.sf`."""


class FileRoles(BaseModel):
    """For each name: `counts`, `sheet`, or null for a file that is not to be sent."""

    roles: list[Role | None]


@router.post("", status_code=201, openapi_extra=describe_form(DATASET_FORM))
async def upload_dataset(
    request: Request, response: Response, user: TheUser, backend: TheBackend
) -> DatasetRecord:
    """Store counts and their sample sheet, and say what was understood."""

    def add(user: User) -> DatasetRecord:
        with tempfile.TemporaryDirectory(dir=backend.service.scratch) as folder:
            return backend.service.datasets.add(user, *unpack(form, DATASET_FORM, Path(folder)))

    async with read_form(request, "counts", user, backend) as form:
        dataset = await backend.slowly(add, user)
    response.headers["Location"] = f"{router.prefix}/{dataset.id}"
    return dataset


@router.post("/files", openapi_extra=takes(FileNames, {"names": ["counts.tsv", "samples.csv"]}))
async def sort_files(request: Request, user: TheUser, backend: TheBackend) -> FileRoles:
    """Which of a folder's files to upload, going by their names."""

    def sort(user: User, body: bytes) -> FileRoles:
        try:
            names = FileNames.model_validate_json(body).names  # too long a list to read as YAML
        except ValidationError:
            raise SpecError(Problem("names", "must be a list of texts, in JSON")) from None
        return FileRoles(roles=roles_of(names))

    return await backend.slowly(sort, user, await request.body())


@router.get("")
def list_datasets(
    user: TheUser,
    backend: TheBackend,
    limit: Limit = 50,
    offset: Offset = 0,
    by_upload: Annotated[
        bool, Query(description="List each upload once, with the classes that were chosen last.")
    ] = False,
) -> Page[DatasetRecord]:
    """Your datasets, newest first."""
    return backend.service.datasets.page(user, limit, offset, by_upload)


@router.get("/{dataset_id}")
def get_dataset(dataset_id: DatasetId, user: TheUser, backend: TheBackend) -> DatasetRecord:
    """What was understood of a dataset."""
    return backend.service.datasets.get(user, dataset_id)


@router.patch("/{dataset_id}", openapi_extra=takes(Naming, {"name": "Liver pilot"}))
def rename_dataset(
    dataset_id: DatasetId,
    naming: Annotated[Naming, body_of(Naming)],
    user: TheUser,
    backend: TheBackend,
) -> DatasetRecord:
    """Name a dataset, and its owner's others of the same upload."""
    return backend.service.datasets.rename(user, dataset_id, naming.name)


@router.get("/{dataset_id}/classes")
async def offer_classes(dataset_id: DatasetId, user: TheUser, backend: TheBackend) -> ClassChoices:
    """The columns that could be the label, the size of every class, and the likely choice."""
    return await backend.slowly(backend.service.datasets.class_choices, user, dataset_id)


@router.post(
    "/{dataset_id}/relabel",
    status_code=201,
    openapi_extra=takes(ReadOptions, {"label": "condition"}),
)
async def relabel_dataset(
    dataset_id: DatasetId,
    options: Annotated[ReadOptions, body_of(ReadOptions)],
    response: Response,
    user: TheUser,
    backend: TheBackend,
    reuse: Annotated[
        bool, Query(description="If you have made this very dataset before, give that one.")
    ] = False,
) -> DatasetRecord:
    """Make a dataset that shares these counts, with another `label`, `classes` or `positive`."""
    relabel = backend.service.datasets.relabel
    dataset = await backend.slowly(relabel, user, dataset_id, options, None, reuse)
    response.headers["Location"] = f"{router.prefix}/{dataset.id}"
    return dataset


@router.post("/{dataset_id}/sheet", status_code=201, openapi_extra=describe_form(SHEET_FORM))
async def add_sheet(
    dataset_id: DatasetId, request: Request, response: Response, user: TheUser, backend: TheBackend
) -> DatasetRecord:
    """Make a new dataset that shares these counts, with the columns of a further sample sheet."""

    def add(user: User) -> DatasetRecord:
        with tempfile.TemporaryDirectory(dir=backend.service.scratch) as folder:
            given = unpack(form, SHEET_FORM, Path(folder))
            return backend.service.datasets.relabel(user, dataset_id, given.options, given.sheet)

    async with read_form(request, "sheet", user, backend) as form:
        dataset = await backend.slowly(add, user)
    response.headers["Location"] = f"{router.prefix}/{dataset.id}"
    return dataset


@router.get("/{dataset_id}/samples")
async def get_kept_samples(
    dataset_id: DatasetId,
    user: TheUser,
    backend: TheBackend,
    group: Group = None,
    batch: Batch = None,
    min_reads: MinReads = None,
) -> KeptSamples:
    """The class sizes that these choices leave, and the samples that they leave out."""

    def keep(user: User) -> KeptSamples:
        facts = backend.service.datasets.facts(user, dataset_id)
        donors = chosen_group(group, facts)
        return kept_samples(facts, dataset_id, donors, batch or None, min_reads or None)

    return await backend.slowly(keep, user)


@router.get("/{dataset_id}/specs/{purpose}")
async def suggest_spec(
    dataset_id: DatasetId,
    purpose: Annotated[Literal["evaluate", "fit", "plan"], InPath(examples=["evaluate"])],
    user: TheUser,
    backend: TheBackend,
    group: Group = None,
    batch: Batch = None,
    min_reads: MinReads = None,
    covariates: Annotated[
        list[str] | None,
        Query(description="For `evaluate`: sheet columns to set against the genes."),
    ] = None,
) -> SpecText:
    """A spec that compares classifiers on this dataset, chooses one to fit, or plans a study."""

    def suggest(user: User) -> dict[str, Any]:
        from seqplan_service.advice.default_grid import plan_spec
        from seqplan_service.datasets.evaluate import evaluate_spec, fit_spec

        facts = backend.service.datasets.facts(user, dataset_id)
        choices = dataset_id, facts, chosen_group(group, facts), batch or None, min_reads or None
        if purpose == "evaluate":
            return evaluate_spec(*choices, covariates or ())
        if covariates:
            raise SpecError(Problem("covariates", "can only be compared in an evaluation"))
        return {"fit": fit_spec, "plan": plan_spec}[purpose](*choices)

    spec = await backend.slowly(suggest, user)
    return SpecText(spec=spec, yaml=write_spec(spec))


@router.delete("/{dataset_id}", status_code=204)
async def delete_dataset(
    dataset_id: DatasetId,
    user: TheUser,
    backend: TheBackend,
    whole_upload: Annotated[
        bool, Query(description="Also remove its owner's other datasets of the same upload.")
    ] = False,
) -> None:
    """Remove a dataset, unless an unfinished job needs it."""
    await backend.slowly(backend.service.datasets.delete, user, dataset_id, whole_upload)
