"""Helper processes, which do slow Python work where it cannot hold up the API's interpreter."""

import os
import pickle
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from queue import LifoQueue, SimpleQueue
from subprocess import Popen
from typing import IO, Any, TypeVar

from seqplan_service import subprocesses
from seqplan_service.errors import UnavailableError

Result = TypeVar("Result")
Message = tuple[str, Any]  # a "result", an "error" or a "call", and its content


class HelperDiedError(UnavailableError):
    """A helper process ended in the middle of its work."""


class Helpers:
    """A pool of processes that start on demand and never outlive this one.

    Unlike those of a `ProcessPoolExecutor`, one may die without harm to the others, all stop at
    once, and a task may call back into this process.
    """

    def __init__(self, size: int) -> None:
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="helper")
        # A task that calls back may wait long for the workers, so such tasks leave a helper free.
        self._calling_threads = ThreadPoolExecutor(max(1, size - 1), thread_name_prefix="helper")
        self._closed = False
        self._warming: list[Future[None]] = []
        self._all = [_Helper() for _ in range(size)]
        # Last in, first out: one warm process does everything until two things overlap.
        self._idle: LifoQueue[_Helper] = LifoQueue()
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
        threads = self._calling_threads if callback else self._threads
        return threads.submit(self._run, task, arguments, callback, self._warming[:])

    def warm_up(self, task: Callable[[], None]) -> None:
        """Run a task once. Others wait for that helper, rather than start a cold one beside it."""
        if not self._warming:
            self._warming.append(self.submit(task))

    def close(self) -> None:
        self._closed = True
        for threads in (self._threads, self._calling_threads):
            threads.shutdown(wait=False, cancel_futures=True)
        for helper in self._all:
            if helper.process:
                helper.process.kill()
                helper.process.wait()

    def _run(self, task: Any, arguments: Any, callback: Any, after: list[Future[None]]) -> Any:
        wait(after)
        helper = self._idle.get()
        try:
            if self._closed:
                raise UnavailableError("The server is stopping.")
            return _unwrap(helper.run(task, arguments, callback))
        finally:
            self._idle.put(helper)


class _Helper:
    """The API's end of one helper process."""

    process: "Popen[bytes] | None" = None

    def run(self, task: Callable[..., Any], arguments: tuple[Any, ...], callback: Any) -> Message:
        if self.process is None or self.process.poll() is not None:
            self.process = subprocesses.spawn(__name__)
        tasks: Any = self.process.stdin
        answers: Any = self.process.stdout
        try:
            _send(tasks, (task, arguments, callback is not None))
            while (message := pickle.load(answers))[0] == "call":
                _send(tasks, _attempt(callback, *message[1]))
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            subprocesses.end(self.process)
            raise HelperDiedError(
                "The process doing this died; the server may lack the memory for it."
            ) from None
        return message


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _attempt(function: Callable[..., Any], *arguments: Any) -> Message:
    try:
        return "result", function(*arguments)
    except Exception as error:
        error.add_note(traceback.format_exc())  # pickling drops the traceback
        return "error", error


def _unwrap(message: Message) -> Any:
    kind, content = message
    if kind == "error":
        raise content
    return content


def main() -> None:
    answers = subprocesses.answers()
    received: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        """The parent's end shows as the end of input, even in the middle of a task."""
        try:
            while True:
                received.put(pickle.load(sys.stdin.buffer))
        except EOFError:
            pass
        except Exception:
            traceback.print_exc()
        os._exit(0)

    def call_back(*arguments: Any) -> Any:
        _send(answers, ("call", arguments))
        return _unwrap(received.get())

    def do(task: Callable[..., Any], arguments: tuple[Any, ...], has_callback: bool) -> Message:
        return _attempt(task, *arguments, *[call_back] * has_callback)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        _send(answers, do(*received.get()))
