"""Every error as an RFC 9457 problem document."""

import errno
import json
from collections.abc import Iterable, Mapping
from concurrent.futures import CancelledError
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from seqplan_service import errors
from seqplan_workers.errors import Problem, SpecError

MEDIA_TYPE = "application/problem+json"

_STATUS_OF = {
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.OverLimitError: 429,
    errors.UnavailableError: 503,
}
_TITLES = {413: "Content Too Large", 422: "Unprocessable Content"}  # the same in every Python


class FieldError(BaseModel):
    field: str
    message: str
    option: str | None = None
    value: str | list[str] | None = None
    block: int | None = None


class ProblemDocument(BaseModel):
    """What went wrong. `detail` is the whole message; `errors` names the fields at fault."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[FieldError]


def problem(
    status: int,
    detail: str,
    problems: Iterable[Problem] = (),
    headers: Mapping[str, str] | None = None,
) -> Response:
    document = {
        "type": "about:blank",
        "title": _TITLES.get(status, HTTPStatus(status).phrase),
        "status": status,
        "detail": detail,
        "errors": [each.as_dict() for each in problems],
    }
    # json.dumps escapes what is not ASCII, so even broken Unicode can be quoted back.
    return Response(json.dumps(document), status, headers, MEDIA_TYPE)


def install_handlers(app: FastAPI) -> None:
    expected = (SpecError, RequestValidationError, HTTPException, ClientDisconnect, CancelledError)
    for kind in (*expected, *_STATUS_OF, OSError, Exception):
        app.add_exception_handler(kind, _unexpected if kind is Exception else _refuse)


async def _refuse(request: Request, error: Exception) -> Response:
    match error:
        case SpecError():
            return problem(422, str(error), error.problems)
        case RequestValidationError():
            return await _refuse(request, SpecError(*map(_parameter_problem, error.errors())))
        case HTTPException(status_code=404 | 405):
            detail = "There is no such call. /docs lists them all."
            return problem(error.status_code, detail, headers=error.headers)
        case HTTPException():
            return problem(error.status_code, error.detail, headers=error.headers)
        case ClientDisconnect() | CancelledError():
            return problem(400, "The request broke off before its end.")
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return problem(503, "The server's disk is full. Try again once space has been freed.")
    for kind, status in _STATUS_OF.items():
        if isinstance(error, kind):
            return problem(status, str(error))
    raise error


async def _unexpected(request: Request, error: Exception) -> Response:
    return problem(500, "This is a fault in seqplan. The server's log has the details.")


def _parameter_problem(error: Mapping[str, Any]) -> Problem:
    _where, *name = error["loc"]
    return Problem(".".join(map(str, name)), error["msg"])
