"""Request bodies, read as YAML or JSON whatever their content type: `curl -d` calls both a form."""

from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool

from seqplan_workers.checking import as_mapping, checked
from seqplan_workers.errors import SpecError
from seqplan_workers.settings import Settings
from seqplan_workers.spec.text import read_spec, read_value

_EXAMPLE_SPEC = {
    "name": "depth against sample size",
    "seed": 1,
    "replicates": 20,
    "data": {"model": "gaussian-poisson", "samples": [40, 80], "reads": ["250K", "25M"]},
    "analysis": {"selection": "t-test", "classifier": ["lda", "svm"]},
}


async def _spec(request: Request) -> dict[str, Any]:
    return await run_in_threadpool(read_spec, await request.body())


SpecBody = Annotated[dict[str, Any], Depends(_spec)]


def body_of(kind: type[Settings]) -> Any:
    """A dependency that gives the body as these settings."""

    def parse(text: bytes) -> Settings:
        try:
            written = read_value(text)
        except SpecError as error:
            raise SpecError(*(each._replace(field="body") for each in error.problems)) from None
        return checked(kind, as_mapping(written, "body"), "")

    async def read(request: Request) -> Settings:
        return await run_in_threadpool(parse, await request.body())

    return Depends(read)


def takes(kind: type[Settings] | None, example: dict[str, Any]) -> dict[str, Any]:
    """Describe such a body to /docs, as a route's `openapi_extra`."""
    schema = kind.model_json_schema() if kind else {"type": "object"}
    content = {"application/json": {"schema": schema, "example": example}}
    return {"requestBody": {"required": True, "content": content}}


TAKES_SPEC = takes(None, _EXAMPLE_SPEC)
