"""Keeping inputs on the workers for as long as they are wanted."""

import asyncio
import uuid
from collections import defaultdict

from distributed import Client, Future

from seqplan_service.dispatch.tasks import Demand, Input, TaskError
from seqplan_service.errors import ServiceError
from seqplan_workers.models.base import Inputs

_PATIENCE_SECONDS = 600


class Scatter:
    """One copy of each input is sent, however many tasks wait for it, and another if it is lost."""

    def __init__(self) -> None:
        self._copies: dict[str, Future] = {}
        self._sending: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._users: dict[str, set[Demand]] = defaultdict(set)

    async def place(self, client: Client, demand: Demand, item: Input) -> Future:
        self._users[item.key].add(demand)
        async with self._sending[item.key]:
            copy = self._copies.get(item.key)
            if copy is None or copy.client is not client or copy.status != "finished":
                value = await asyncio.to_thread(_load, item)
                # A fresh name: the scheduler may still be forgetting the last copy.
                name = f"input-{uuid.uuid4().hex}"
                sent = client.scatter({name: value}, direct=False, timeout=2)
                copy = (await asyncio.wait_for(sent, _PATIENCE_SECONDS))[name]
                self._copies[item.key] = copy
            return copy

    def distrust(self, copies: list[Future]) -> None:
        """Forget the copies that a cancelled task depended on."""
        names = {copy.key for copy in copies}
        self._copies = {key: copy for key, copy in self._copies.items() if copy.key not in names}

    def release(self, demand: Demand) -> None:
        for key, users in list(self._users.items()):
            users.discard(demand)
            if not users:
                del self._users[key], self._sending[key]
                self._copies.pop(key, None)


def _load(item: Input) -> Inputs:
    try:
        return item.load()
    except ServiceError:
        raise
    except Exception as error:
        raise TaskError(f"Reading the input {item.key} raised {error!r}.") from error
