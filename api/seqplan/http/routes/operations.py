"""What supervisors and monitors ask. No token is needed."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from seqplan.http.context import TheBackend
from seqplan_service.errors import UnavailableError

router = APIRouter(tags=["Operations"])


@router.get("/healthz")
async def is_alive() -> dict[str, str]:
    """200 while the process answers."""
    return {"status": "ok"}


@router.get("/readyz")
def is_ready(backend: TheBackend) -> dict[str, str]:
    """200 when jobs can advance, and otherwise 503 with the reasons."""
    if problems := backend.service.health().problems:
        raise UnavailableError(" ".join(problems))
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(request: Request) -> Response:
    """Prometheus metrics."""
    text = generate_latest(request.app.state.metrics.registry)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
