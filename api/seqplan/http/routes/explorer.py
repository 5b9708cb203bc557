"""A job as its page shows it."""

from fastapi import APIRouter, Request, Response

from seqplan.http.routes.results import Send
from seqplan_service.downloads import writers
from seqplan_service.render.explorer.types import Explorer

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Results"])


@router.get("/explorer", response_model=Explorer)
async def get_explorer(request: Request, send: Send) -> Response:
    """What the job's page draws. Its filters choose, as in `?metric=auc&samples=60`."""
    return await send("explorer.json", writers.explorer, tuple(request.query_params.items()))
