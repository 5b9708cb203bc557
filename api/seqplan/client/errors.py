"""What the client raises.

SeqplanError
├── InputError           a spec, file or option is wrong (413, 422, or found before sending)
├── AuthenticationError  the token is missing, wrong or revoked (401)
├── ForbiddenError       only the owner or an administrator may do this (403)
├── NotFoundError        no such job, dataset, table or figure (404)
├── ConflictError        not in this state (409)
├── OverLimitError       your limit on queued work or disk is reached (429)
├── ServerError          the server could not do it (5xx)
├── UnreachableError     no server answered
└── JobFailedError       the job that was waited for failed
"""

from collections.abc import Callable, Mapping
from typing import Any

from seqplan_workers.errors import Problem


class SeqplanError(Exception):
    """`problem` is the server's RFC 9457 document, or empty if the server sent none."""

    def __init__(self, message: str, problem: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.problem = dict(problem or {})

    def __str__(self) -> str:
        return self.worded(_with_keyword)

    def worded(self, reword: Callable[[Mapping[str, Any]], str]) -> str:
        """The message, in which `reword` names the option that mends each entry of `errors`."""
        lines = [
            Problem(
                fault["field"],
                reword(fault) if fault.get("option") else fault["message"],
                block=fault.get("block"),
            )
            for fault in self.problem.get("errors", [])
        ]
        return "\n".join(map(str, lines)) or super().__str__()

    @property
    def status(self) -> int | None:
        return self.problem.get("status")

    @property
    def fields(self) -> dict[str, str]:
        """The message for each field at fault."""
        return {error["field"]: error["message"] for error in self.problem.get("errors", [])}


def _with_keyword(fault: Mapping[str, Any]) -> str:
    option, value = fault["option"], fault.get("value")
    keyword = f"{option}=..." if value is None else f"{option}={value!r}"
    return f"{fault['message'].removesuffix('.')} ({keyword})."


class InputError(SeqplanError):
    """A spec, file or option is wrong."""


class AuthenticationError(SeqplanError):
    """The token is missing, wrong or revoked."""


class ForbiddenError(SeqplanError):
    """Only the owner or an administrator may do this."""


class NotFoundError(SeqplanError):
    """There is no such thing, or it is not yours to see."""


class ConflictError(SeqplanError):
    """The job or dataset is not in a state that allows this."""


class OverLimitError(SeqplanError):
    """Your limit on queued work or disk is reached."""


class ServerError(SeqplanError):
    """The server could not do it."""


class UnreachableError(SeqplanError):
    """No server answered."""


class JobFailedError(SeqplanError):
    """The job failed. What it had finished can still be read."""


BY_STATUS: Mapping[int, type[SeqplanError]] = {
    400: InputError,
    401: AuthenticationError,
    403: ForbiddenError,
    404: NotFoundError,
    409: ConflictError,
    413: InputError,
    422: InputError,
    429: OverLimitError,
}
