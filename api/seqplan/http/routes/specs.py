"""Writing a spec: presets to start from, the schema, and checks that queue nothing."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from seqplan.http import files
from seqplan.http.bodies import TAKES_SPEC, SpecBody
from seqplan.http.context import TheBackend, TheUser
from seqplan_service.datasets.kept import KeptSamples, kept_in
from seqplan_service.errors import NotFoundError
from seqplan_service.presets import presets
from seqplan_service.views import Estimate
from seqplan_workers.dataset import MOST_CLASSES
from seqplan_workers.spec.advice import OF_TWO_CLASSES, AdviceRequest
from seqplan_workers.spec.schema import spec_schema
from seqplan_workers.spec.text import read_spec, write_spec
from seqplan_workers.study import Skipped

router = APIRouter(prefix="/v1", tags=["Specs"])


class SpecText(BaseModel):
    """One spec, as data and as text."""

    spec: dict[str, Any]
    yaml: str


class Preset(SpecText):
    name: str
    description: str


class Presets(BaseModel):
    presets: list[Preset]


class CheckedSpec(SpecText):
    """`resolved` is the spec with its seed and defaults filled in.

    `samples` says what it uses of each dataset.
    """

    resolved: dict[str, Any]
    scenarios: int
    pipelines: int
    replicates: int
    classes: int
    skipped: list[Skipped]
    samples: list[KeptSamples]


def _preset(name: Annotated[str, Path(examples=["quickstart"])]) -> Preset:
    if name not in presets():
        raise NotFoundError(f"There is no preset {name!r}. There are: {', '.join(presets())}.")
    _, description, text = presets()[name]
    return Preset(name=name, description=description, yaml=text, spec=read_spec(text))


@router.get("/presets")
def list_presets() -> Presets:
    """Ready-made specs."""
    return Presets(presets=[_preset(name) for name in presets()])


@router.get("/presets/{name}.yaml", response_class=Response, responses=files.gives("yaml"))
def get_preset_as_yaml(preset: Annotated[Preset, Depends(_preset)]) -> Response:
    """One preset's text, ready to submit."""
    return Response(preset.yaml, headers=files.headers_for("", f"{preset.name}.yaml"))


@router.get("/presets/{name}")
def get_preset(preset: Annotated[Preset, Depends(_preset)]) -> Preset:
    """One preset."""
    return preset


@router.get("/schema")
def get_schema(
    classes: Annotated[
        int,
        Query(ge=2, le=MOST_CLASSES, description="Leave out what this many classes lack."),
    ] = 2,
) -> dict[str, Any]:
    """Every field, model, pipeline part and metric that a spec may name, with its help.

    `advice` has the defaults and bounds of a request for advice, as JSON Schema.
    """
    advice = AdviceRequest.model_json_schema()["properties"]
    for name in OF_TWO_CLASSES if classes > 2 else ():
        del advice[name]
    return spec_schema(classes) | {"advice": advice}


@router.post("/specs", openapi_extra=TAKES_SPEC)
async def check_spec(spec: SpecBody, user: TheUser, backend: TheBackend) -> CheckedSpec:
    """Check a spec, and give it back as both JSON and YAML. Nothing is queued."""
    study = await backend.slowly(backend.service.jobs.resolve, user, spec)
    return CheckedSpec(
        spec=spec,
        yaml=await run_in_threadpool(write_spec, spec),
        resolved=study.spec,
        scenarios=len(study.scenarios),
        pipelines=len(study.pipelines),
        replicates=study.replicates,
        classes=study.classes,
        skipped=study.skipped,
        samples=await run_in_threadpool(kept_in, study),
    )


@router.post("/estimates", openapi_extra=TAKES_SPEC)
async def estimate(
    spec: SpecBody, user: TheUser, backend: TheBackend, measure: bool = True
) -> Estimate:
    """The scenarios, run time and disk that a spec would take.

    The time comes from running a sample of the study, unless `measure` is false.
    """
    return await backend.slowly(backend.service.jobs.estimate, user, spec, measure)
