"""The API put together."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from pydantic import ByteSize

from seqplan.http.context import Backend, signed_in
from seqplan.http.metrics import Metrics
from seqplan.http.middleware import Middleware
from seqplan.http.openapi import DESCRIPTION, add_examples
from seqplan.http.problems import MEDIA_TYPE, ProblemDocument, install_handlers
from seqplan.http.routes import (
    classifying,
    datasets,
    explorer,
    jobs,
    operations,
    results,
    specs,
    users,
)

_WEB_PAGE = Path(__file__).parents[1] / "web"
_PROBLEM = {"model": ProblemDocument, "content": {MEDIA_TYPE: {}}, "description": "A refusal"}


def create_app(backend: Backend, max_upload: ByteSize) -> FastAPI:
    app = FastAPIOffline(
        title="seqplan",
        version=version("seqplan"),
        description=DESCRIPTION,
        redoc_url=None,
        redirect_slashes=False,
        swagger_ui_parameters={"tryItOutEnabled": True, "defaultModelsExpandDepth": 0},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend, app.state.max_upload = backend, max_upload
    app.state.metrics = Metrics(backend.service)
    app.add_middleware(Middleware, metrics=app.state.metrics, max_upload=max_upload)
    install_handlers(app)
    # Jobs come first, as status calls are the most frequent.
    # `results` takes any name that is left for that of a table.
    for subject in (jobs, explorer, classifying, results, specs, datasets, users):
        app.include_router(subject.router, dependencies=[signed_in], responses={"4XX": _PROBLEM})
    app.include_router(operations.router)
    app.frontend("/", directory=_WEB_PAGE, fallback=None, check_dir=False)
    add_examples(app)
    return app
