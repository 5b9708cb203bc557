"""Who is asking, and the tokens that say so."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field, field_validator

from seqplan.http.bodies import body_of, takes
from seqplan.http.context import TheBackend, TheUser
from seqplan_service.errors import ForbiddenError
from seqplan_service.users import NewToken, Token
from seqplan_service.views import User
from seqplan_workers.settings import Settings

router = APIRouter(prefix="/v1", tags=["Users"])


class Me(User):
    version: str
    """The server's version of seqplan."""


class Tokens(BaseModel):
    tokens: list[Token]


class TokenRequest(Settings):
    user: str = Field(min_length=1, max_length=64)
    """Who the token is for. Tokens made for the same name share their jobs and datasets."""
    admin: bool = False
    """Whether it may manage tokens, and see and change everyone's work."""

    @field_validator("user")
    @classmethod
    def _legible(cls, name: str) -> str:
        if not name.isprintable() or name != name.strip():
            raise ValueError("must be printable, with no space at either end")
        return name


async def _administrator(user: TheUser) -> None:
    if not user.admin:
        raise ForbiddenError("Only an administrator may manage tokens.")


_ADMINISTRATORS = [Depends(_administrator)]


@router.get("/me")
async def who_am_i(user: TheUser, request: Request) -> Me:
    """The holder of this token."""
    return Me(name=user.name, admin=user.admin, version=request.app.version)


@router.post(
    "/tokens",
    status_code=201,
    dependencies=_ADMINISTRATORS,
    openapi_extra=takes(TokenRequest, {"user": "ana"}),
)
def create_token(
    body: Annotated[TokenRequest, body_of(TokenRequest)], backend: TheBackend
) -> NewToken:
    """Make a token for a user, new or known. It is shown this once."""
    return backend.users.create_token(User(name=body.user, admin=body.admin))


@router.get("/tokens", dependencies=_ADMINISTRATORS)
def list_tokens(backend: TheBackend) -> Tokens:
    """The tokens in force, apart from the server's own."""
    return Tokens(tokens=backend.users.tokens())


@router.delete("/tokens/{token_id}", status_code=204, dependencies=_ADMINISTRATORS)
def revoke_token(token_id: str, backend: TheBackend) -> None:
    """Stop a token from working. Its user's jobs and datasets stay."""
    backend.users.revoke(token_id)
