"""A lab's own counts."""

import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi import Path as InPath

from seqplan.http.bodies import body_of, takes
from seqplan.http.context import DatasetId, Limit, Offset, TheBackend, TheUser
from seqplan.http.routes.specs import SpecText
from seqplan.http.uploads import describe_form, read_form, unpack
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.views import DatasetRecord, Page, User
from seqplan_workers.spec.text import write_spec

router = APIRouter(prefix="/v1/datasets", tags=["Datasets"])

_GROUP_HELP = "The sheet's column of donors, or `none`. By default, one that is named like donors."


@router.post("", status_code=201, openapi_extra=describe_form())
async def upload_dataset(
    request: Request, response: Response, user: TheUser, backend: TheBackend
) -> DatasetRecord:
    """Store counts and their sample sheet, and say what was understood."""

    def add(user: User) -> DatasetRecord:
        with tempfile.TemporaryDirectory(dir=backend.downloads.scratch) as folder:
            return backend.service.datasets.add(user, *unpack(form, Path(folder)))

    async with read_form(request) as form:
        dataset = await backend.slowly(add, user)
    response.headers["Location"] = f"{router.prefix}/{dataset.id}"
    return dataset


@router.get("")
def list_datasets(
    user: TheUser, backend: TheBackend, limit: Limit = 50, offset: Offset = 0
) -> Page[DatasetRecord]:
    """Your datasets, newest first."""
    return backend.service.datasets.page(user, limit, offset)


@router.get("/{dataset_id}")
def get_dataset(dataset_id: DatasetId, user: TheUser, backend: TheBackend) -> DatasetRecord:
    """What was understood of a dataset."""
    return backend.service.datasets.get(user, dataset_id)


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
) -> DatasetRecord:
    """Make a new dataset of the same counts, with another `label`, `classes` or `positive`."""
    dataset = await backend.slowly(backend.service.datasets.relabel, user, dataset_id, options)
    response.headers["Location"] = f"{router.prefix}/{dataset.id}"
    return dataset


@router.get("/{dataset_id}/specs/{purpose}")
async def suggest_spec(
    dataset_id: DatasetId,
    purpose: Annotated[Literal["evaluate", "plan"], InPath(examples=["evaluate"])],
    user: TheUser,
    backend: TheBackend,
    group: Annotated[str | None, Query(description=_GROUP_HELP)] = None,
    batch: Annotated[str | None, Query(description="The sheet's column of batches.")] = None,
    min_reads: Annotated[str | None, Query(description="Drop shallower libraries.")] = None,
) -> SpecText:
    """A spec that compares classifiers on this dataset, or plans a study from it as a pilot."""

    def suggest(user: User) -> dict[str, Any]:
        from seqplan_service.advice import plan_spec
        from seqplan_service.datasets.donors import chosen_group
        from seqplan_service.datasets.evaluate import evaluate_spec

        facts = backend.service.datasets.facts(user, dataset_id)
        write = plan_spec if purpose == "plan" else evaluate_spec
        return write(
            dataset_id, facts, chosen_group(group, facts), batch or None, min_reads or None
        )

    spec = await backend.slowly(suggest, user)
    return SpecText(spec=spec, yaml=write_spec(spec))


@router.delete("/{dataset_id}", status_code=204)
async def delete_dataset(dataset_id: DatasetId, user: TheUser, backend: TheBackend) -> None:
    """Remove a dataset, unless an unfinished job needs it."""
    await backend.slowly(backend.service.datasets.delete, user, dataset_id)
