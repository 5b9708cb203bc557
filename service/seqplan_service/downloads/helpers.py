"""Helper processes, which do slow Python work where it cannot hold up the API's interpreter."""

import os
import queue
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, TypeVar

Result = TypeVar("Result")

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "NUMBA_NUM_THREADS": "1"}


class HelperDiedError(Exception):
    """A helper process ended in the middle of its work, most often for want of memory."""


class Helpers:
    """A pool of processes that start on demand and never outlive this one.

    Unlike those of a `ProcessPoolExecutor`, one may die without harm to the others, all stop at
    once, and a task may call back into this process.
    """

    def __init__(self, size: int) -> None:
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="helper")
        self._all = [_Helper() for _ in range(size)]
        # Last in, first out: one warm process does everything until two things overlap.
        self._idle: queue.LifoQueue[_Helper] = queue.LifoQueue()
        for helper in self._all:
            self._idle.put(helper)

    def submit(
        self,
        task: Callable[..., Result],
        *arguments: Any,
        callback: Callable[..., Any] | None = None,
    ) -> Future[Result]:
        """Run `task(*arguments)` in a helper.

        With `callback`, the task gets one more argument: a function that calls it here.
        """
        return self._threads.submit(self._run, task, arguments, callback)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for helper in self._all:
            helper.kill()

    def _run(self, task: Callable[..., Any], arguments: tuple[Any, ...], callback: Any) -> Any:
        helper = self._idle.get()
        try:
            return helper.run(task, arguments, callback)
        finally:
            self._idle.put(helper)


class _Helper:
    """The API's end of one helper process."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, task: Callable[..., Any], arguments: tuple[Any, ...], callback: Any) -> Any:
        if self._process is None or self._process.poll() is not None:
            self._start()
        try:
            self._connection.send((task, arguments, callback is not None))
            while (message := self._connection.recv())[0] == "call":
                self._connection.send(_attempt(callback, *message[1]))
        except (EOFError, ConnectionError) as error:
            self.kill()
            raise HelperDiedError from error
        return _unwrap(message)

    def kill(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()

    def _start(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                env=os.environ | _ONE_THREAD,
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )


def _attempt(function: Callable[..., Any], *arguments: Any) -> tuple[str, Any]:
    try:
        return "result", function(*arguments)
    except Exception as error:
        error.add_note(traceback.format_exc())  # pickling drops the traceback
        return "error", error


def _unwrap(message: tuple[str, Any]) -> Any:
    kind, value = message
    if kind == "error":
        raise value
    return value


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _work(connection: Connection) -> None:
    def call_back(*arguments: Any) -> Any:
        connection.send(("call", arguments))
        return _unwrap(connection.recv())

    def do_one_task() -> tuple[str, Any]:
        task, arguments, has_callback = connection.recv()
        return _attempt(task, *arguments, *[call_back] * has_callback)

    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            connection.send(do_one_task())


if __name__ == "__main__":
    _work(Connection(int(sys.argv[1])))
