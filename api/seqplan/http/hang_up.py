"""Ending a request's work on the helpers and workers when its client has gone."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from starlette.types import Message, Receive, Scope

from seqplan_service.cancellation import on_behalf_of

# A quicker request is left to finish: stopping a helper costs the start of another.
_GRACE_SECONDS = 1.0


@contextmanager
def while_connected(scope: Scope, receive: Receive) -> Iterator[Receive]:
    """Be the caller of all that the block starts, until it ends or the client hangs up."""
    caller: Future[None] = Future()
    watching: list[asyncio.TimerHandle | asyncio.Task[None]] = []

    async def await_hang_up() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        caller.cancel()

    def watch() -> None:
        watching.append(
            asyncio.get_running_loop().call_later(
                _GRACE_SECONDS, lambda: watching.append(asyncio.create_task(await_hang_up()))
            )
        )

    async def receive_then_watch() -> Message:
        """Listening any earlier would take the body away from the route."""
        message = await receive()
        if not (watching or message.get("more_body")):
            watch()
        return message

    if scope["method"] == "GET":
        watch()
    try:
        with on_behalf_of(caller):
            yield receive_then_watch
    finally:
        caller.cancel()
        for each in watching:
            each.cancel()
