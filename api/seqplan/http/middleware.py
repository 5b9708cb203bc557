"""What every request passes through: the limit on its body, safe headers, the log and metrics."""

import asyncio
import logging
import re
import time

from pydantic import ByteSize
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from seqplan.http.context import require_token
from seqplan.http.hang_up import while_connected
from seqplan.http.metrics import Metrics

MAX_BODY = ByteSize(10**6)  # of anything but an upload and its files' names
_MAX_FILE_NAMES = ByteSize(20 * 10**6)
_UPLOADS = re.compile(r"/v1/(datasets(/\w+/sheet)?|predictions(\.\w+)?)")
_SECONDS_FOR_A_STALLED_CLIENT = 120  # which holds a helper while it reads nothing

_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
# Swagger UI starts from an inline script. Its page holds no text of any user.
_DOCS_POLICY = f"{_POLICY}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"

logger = logging.getLogger("seqplan.requests")


class Middleware:
    def __init__(self, app: ASGIApp, metrics: Metrics, max_upload: ByteSize) -> None:
        self._app = app
        self._metrics = metrics
        self._max_upload = max_upload

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start, status = time.perf_counter(), 500

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message.get("status", status) == 200 and "user" in scope.get("state", {}):
                require_token(Request(scope))  # it may have been revoked while this was under way
            if message["type"] == "http.response.start":
                status = message["status"]
                _add_safe_headers(MutableHeaders(scope=message), scope["path"])
            async with asyncio.timeout(_SECONDS_FOR_A_STALLED_CLIENT):
                await send(message)

        # Files are sent whole: Starlette would refuse a bad range in plain text.
        scope["headers"] = [header for header in scope["headers"] if header[0] != b"range"]
        limit = self._limit(scope["path"])
        try:
            with while_connected(scope, receive) as watched:
                await self._app(scope, _limited(scope, watched, limit), send_with_headers)
        finally:
            self._record(scope, status, time.perf_counter() - start)

    def _limit(self, path: str) -> ByteSize:
        if _UPLOADS.fullmatch(path):
            return self._max_upload
        return _MAX_FILE_NAMES if path == "/v1/datasets/files" else MAX_BODY

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's pattern, not the URL, in which someone may have put a token by mistake.
        route = scope.get("route")
        call = f"{scope['method']} {route.path}" if route and status != 405 else "other"
        self._metrics.count_request(call, status, seconds)
        if scope["method"] not in ("GET", "HEAD") or status >= 400:
            facts = {"status": status, "seconds": round(seconds, 3), **scope.get("state", {})}
            known = scope.get("path_params", {}) if status < 400 else {}
            logger.info(call, extra=facts | {k: known[k] for k in known if k.endswith("_id")})


def _add_safe_headers(headers: MutableHeaders, path: str) -> None:
    headers["Content-Security-Policy"] = _DOCS_POLICY if path == "/docs" else _POLICY
    headers["Accept-Ranges"] = "none"
    headers["X-Content-Type-Options"] = "nosniff"
    headers["Referrer-Policy"] = "no-referrer"
    headers.setdefault("Cache-Control", "no-store" if path.startswith("/v1/") else "no-cache")


def _limited(scope: Scope, receive: Receive, limit: ByteSize) -> Receive:
    """Starlette's own limit answers in plain text, without the limit, even in place of a 401."""
    received = 0

    def check(size: int) -> None:
        if size > limit:
            stated = limit.human_readable(decimal=True, separator=" ")
            advice = " Compress the files with gzip." if _UPLOADS.fullmatch(scope["path"]) else ""
            raise HTTPException(413, f"The request is larger than the limit of {stated}.{advice}")

    async def receive_within_limit() -> Message:
        nonlocal received
        check(int(Headers(scope=scope).get("content-length", 0)))
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    return receive_within_limit
