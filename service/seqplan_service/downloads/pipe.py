"""Reading a file as another process writes it. It takes no disk, and the reader sets the pace."""

import asyncio
import os
import tempfile
import uuid
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path

_PIECE_BYTES = 2**18


async def piped(start_writing: Callable[[Path], Future[None]]) -> AsyncGenerator[bytes, None]:
    """Yield what is written to a path, and then raise the writer's error, if it had one."""
    loop, news = asyncio.get_running_loop(), asyncio.Event()
    path = Path(tempfile.gettempdir(), f"seqplan-{uuid.uuid4().hex}")

    def ended(_: object) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(news.set)

    with ExitStack() as held:
        os.mkfifo(path, 0o600)
        held.callback(path.unlink)
        pipe = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        held.callback(os.close, pipe)
        # With a writer always there, an empty pipe never reads as the end. The future tells that.
        held.callback(os.close, os.open(path, os.O_WRONLY))
        written = start_writing(path)
        held.callback(written.cancel)
        written.add_done_callback(ended)
        while True:
            was_whole = written.done()
            if piece := _read_ready(pipe):
                yield piece
            elif was_whole:
                written.result()
                return
            loop.add_reader(pipe, news.set)
            try:
                await (asyncio.sleep(0) if written.done() else news.wait())
            finally:
                loop.remove_reader(pipe)
                news.clear()


def _read_ready(pipe: int) -> bytes:
    try:
        return os.read(pipe, _PIECE_BYTES)
    except BlockingIOError:
        return b""
