"""Users' tokens. Only their hashes are kept."""

import hashlib
import logging
import secrets
import time
from datetime import datetime
from sqlite3 import Connection

from seqplan_service.catalogue.database import Database
from seqplan_service.catalogue.reserve import Reserve
from seqplan_service.errors import NotFoundError
from seqplan_service.views import User, View
from seqplan_workers.errors import Problem, SpecError

ADMINISTRATOR = User(name="admin", admin=True)

logger = logging.getLogger(__name__)


class Token(View):
    """What is known of a token once it has been handed over."""

    id: str
    user: str
    admin: bool
    created: datetime


class NewToken(Token):
    token: str
    """Shown this once."""


def make_token() -> str:
    return f"seqplan_{secrets.token_hex(24)}"


def _hash(token: str) -> str:
    # A token has 192 random bits, so neither a salt nor a slow hash would add anything.
    return hashlib.sha256(token.encode()).hexdigest()


class Users:
    """Who holds which token.

    A data folder has one server, so the tokens are held in memory too and a check reads no disk.
    The administrator's own token is not in the catalogue: it lasts as long as the server has it.
    """

    def __init__(self, database: Database, reserve: Reserve, administrator_token: str) -> None:
        self._database, self._reserve = database, reserve
        with database.read() as connection:
            self._by_hash = {
                row["hash"]: User(name=row["user"], admin=row["admin"])
                for row in connection.execute("SELECT * FROM tokens")
            }
        self._by_hash[_hash(administrator_token)] = ADMINISTRATOR

    def holder(self, token: str) -> User | None:
        user = self._by_hash.get(_hash(token))
        return None if user and _poses_as_administrator(user) else user

    def create_token(self, user: User) -> NewToken:
        if _poses_as_administrator(user):
            raise SpecError(Problem("user", "is the administrator's own name; choose another"))
        token = make_token()
        row = {
            "id": secrets.token_hex(6),
            "user": user.name,
            "admin": user.admin,
            "hash": _hash(token),
            "created": time.time(),
        }
        with self._database.write() as connection:
            connection.execute(
                "INSERT INTO tokens VALUES (:id, :user, :admin, :hash, :created)", row
            )
        self._by_hash[_hash(token)] = user
        logger.info("token created", extra={"token_id": row["id"], "user": user.name})
        return NewToken.model_validate({**row, "token": token})

    def tokens(self) -> list[Token]:
        with self._database.read() as connection:
            rows = connection.execute("SELECT * FROM tokens ORDER BY created").fetchall()
        return [Token.model_validate(dict(row)) for row in rows]

    def revoke(self, token_id: str) -> None:
        with self._database.read() as connection:
            row = connection.execute("SELECT hash FROM tokens WHERE id = ?", (token_id,)).fetchone()
        if row is None:
            raise NotFoundError("No token has this id. `seqplan token list` shows the ids.")
        self._by_hash.pop(row["hash"], None)  # first: it stops working whatever the disk does

        def deletion(connection: Connection) -> None:
            connection.execute("DELETE FROM tokens WHERE id = ?", (token_id,))

        self._reserve.commit(deletion)
        self._reserve.fill()
        logger.info("token revoked", extra={"token_id": token_id})


def _poses_as_administrator(user: User) -> bool:
    """Work belongs to a name, so a plain token for this one would reach the administrator's."""
    return user.name == ADMINISTRATOR.name and not user.admin
