"""Taking something out of the catalogue, and then its group out of the store."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from sqlite3 import Connection

from seqplan_service.catalogue import trash
from seqplan_service.catalogue.reserve import Reserve

_REMOVAL_SECONDS = 5  # how long a deletion waits for the store, before it goes on unwatched


class Deletions:
    def __init__(self, reserve: Reserve, discard: Callable[[str, str], Future[None]]) -> None:
        """`discard(path, job_id)` removes a group that is in the trash, once nothing writes it."""
        self._reserve = reserve
        self._discard = discard

    def delete(self, forget: Callable[[Connection], str | None], job_id: str = "") -> None:
        """`forget` returns the path of the group that nothing owns any more, if there is one."""
        path = None

        def deletion(connection: Connection) -> None:
            nonlocal path
            if path := forget(connection):
                trash.add(connection, path)

        try:
            self._reserve.commit(deletion)
            if path:
                wait([self._discard(path, job_id)], _REMOVAL_SECONDS)
        finally:
            self._reserve.fill()

    def abandon(self, path: str) -> None:
        """Remove a group that never left the trash."""
        self._discard(path, "")
