"""What routes ask for: the running service, the user, and a thread for slow work."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, HTTPException, Path, Query, Request
from fastapi.security import HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param

from seqplan.http.changes import Changes
from seqplan_service.downloads.downloads import Downloads
from seqplan_service.service import Service
from seqplan_service.users import Users
from seqplan_service.views import User

Result = TypeVar("Result")

_THREADS_OF_A_USER = 16


@dataclass(frozen=True)
class Backend:
    """Everything behind the routes."""

    service: Service
    users: Users
    downloads: Downloads
    changes: Changes
    arriving_bytes: Counter[str] = field(default_factory=Counter)  # of uploads, by user
    _slow_threads: dict[str, CapacityLimiter] = field(default_factory=dict)  # by user

    async def slowly(self, call: Callable[..., Result], user: User, *arguments: Any) -> Result:
        """Make a call that may take seconds, on threads that are this user's alone."""
        threads = self._slow_threads.setdefault(user.name, CapacityLimiter(_THREADS_OF_A_USER))
        return await to_thread.run_sync(
            call, user, *arguments, limiter=threads, abandon_on_cancel=True
        )


async def _backend(request: Request) -> Backend:
    return request.app.state.backend


def token_holder(request: Request) -> User | None:
    scheme, token = get_authorization_scheme_param(request.headers.get("Authorization"))
    return request.app.state.backend.users.holder(token) if scheme.lower() == "bearer" else None


def require_token(request: Request) -> User:
    user = token_holder(request)
    if user is None:
        detail = (
            "This token is not valid here; it may have been revoked."
            if "Authorization" in request.headers
            else "Send your token in the header `Authorization: Bearer TOKEN`."
        )
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
    return user


class _SignedIn(HTTPBearer):
    """No route lets FastAPI read its body, so this runs before the first byte of an upload."""

    async def __call__(self, request: Request) -> User:  # type: ignore[override]
        user = require_token(request)
        request.state.user = user.name  # for the log
        return user


signed_in = Depends(_SignedIn(scheme_name="token"))

TheBackend = Annotated[Backend, Depends(_backend)]
TheUser = Annotated[User, signed_in]
JobId = Annotated[str, Path(description="The `id` that submitting the job gave.")]
DatasetId = Annotated[str, Path(description="The `id` that the upload gave.")]
Limit = Annotated[int, Query(ge=1, le=1000, description="How many to list.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="How many to pass over first.")]
