"""Helper processes, which do slow Python work where it cannot hold up the API's interpreter."""

import os
import pickle
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from subprocess import Popen
from typing import IO, Any, TypeVar
from weakref import WeakKeyDictionary

from seqplan_service import subprocesses
from seqplan_service.cancellation import on_behalf_of, tied
from seqplan_service.errors import UnavailableError

Result = TypeVar("Result")
Message = tuple[str, Any]  # a "result", an "error" or a "call", and its content

_MOST_HELPERS = 8
_USUAL_HELPERS = 3  # more start only for a queue that has none, and end with their task
_MOST_FOR_A_QUEUE = 2
_WARMING = ("", None)  # the queue of tasks that only ready a helper
_WARMING_SECONDS = 10


class HelperDiedError(UnavailableError):
    """A helper process ended in the middle of its work."""


@dataclass(eq=False)
class _Order:
    queue: tuple[str, object]  # its owner, and the task if it calls back
    task: Callable[..., Any]
    arguments: tuple[Any, ...]
    callback: Callable[..., Any] | None
    # It stays pending to the end, since a future that is marked as running cannot be cancelled.
    future: Future[Any] = field(default_factory=Future)
    process: "Popen[bytes] | None" = None


class Helpers:
    """A pool of processes that start on demand and never outlive this one.

    Each owner has a queue, and a further one for each kind of task that calls back, since those may
    wait long for the workers. No queue waits for another, until the most helpers allowed are busy.

    Unlike those of a `ProcessPoolExecutor`, a task can be stopped, can die without harm to the
    others, and can call back into this process.
    """

    def __init__(self) -> None:
        self._lock = threading.Condition()
        self._waiting: list[_Order] = []
        self._running: list[_Order] = []
        self._idle: list[Popen[bytes]] = []
        self._warming_task: Callable[[], None] | None = None
        self._warmed_by: WeakKeyDictionary[Popen[bytes], object] = WeakKeyDictionary()
        self._owners: set[str] = set()
        self._closed = False

    @property
    def busy(self) -> int:
        """How many are doing someone's work."""
        return sum(order.queue != _WARMING for order in self._running[:])

    def submit(
        self,
        task: Callable[..., Result],
        *arguments: Any,
        owner: str,
        callback: Callable[..., Any] | None = None,
    ) -> Future[Result]:
        """Run `task(*arguments)` in a helper, in its owner's turn.

        With `callback`, the task gets one more argument: a function that calls it here. Cancelling
        the future stops the task at once, and whatever work the callback is waiting for.
        """
        order = _Order((owner, callback and task), task, arguments, callback)
        order.future.add_done_callback(lambda _: self._stop(order))
        with self._lock:
            if self._closed:
                raise UnavailableError("The server is stopping.")
            self._waiting.append(order)
            self._start_due()
        return tied(order.future)

    def warm_up(self, task: Callable[[], None], owner: str | None = None) -> None:
        """Ready a helper for this owner with a task, unless an idle one has run it.

        Once there are several owners, a spare is always kept ready, since a start takes seconds.
        """
        with self._lock:
            self._warming_task = task
            self._owners |= {owner} if owner else set()
            self._keep_ready()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            orders, idle, self._idle = self._waiting + self._running, self._idle, []
        for order in orders:
            _settle(order.future, ("error", UnavailableError("The server is stopping.")))
        for process in idle:
            subprocesses.end(process)

    def _start_due(self) -> None:
        while self._waiting and not self._closed:
            held = Counter(order.queue for order in self._running)
            order = min(self._waiting, key=lambda order: held[order.queue])
            most = _USUAL_HELPERS if held[order.queue] else _MOST_HELPERS
            if len(self._running) >= most or held[order.queue] >= _MOST_FOR_A_QUEUE:
                return
            self._waiting.remove(order)
            self._running.append(order)
            if order.queue == _WARMING and self._is_next_cold():
                order.process = self._idle.pop()
            threading.Thread(target=self._serve, args=(order,), daemon=True).start()

    def _stop(self, order: _Order) -> None:
        with self._lock:
            if order in self._waiting:
                self._waiting.remove(order)
            process, order.process = order.process, None
        if process:
            process.kill()

    def _serve(self, order: _Order) -> None:
        process = order.process
        try:
            with self._lock:
                if order.queue != _WARMING:  # one that is being readied comes sooner than a new one
                    self._lock.wait_for(
                        lambda: self._idle or not self._is_warming(), _WARMING_SECONDS
                    )
                if not order.future.done():
                    order.process = process = self._process_for(order)
                    self._keep_spare(order)
            with on_behalf_of(order.future):
                message = _converse(process, order) if process else ("result", None)
        except Exception as error:
            message, order.process = ("error", error), None
        with self._lock:
            self._running.remove(order)
            if order.process and len(self._idle) < _USUAL_HELPERS and not self._closed:
                self._idle.append(order.process)
                process = None
            order.process = None
            self._start_due()
            self._keep_spare(order)
            if order.queue == _WARMING and order.task != self._warming_task:
                self._keep_ready()  # another was asked for meanwhile
            self._lock.notify_all()
        if process:
            subprocesses.end(process)
        _settle(order.future, message)

    def _process_for(self, order: _Order) -> "Popen[bytes]":
        """Last in, first out: one warm process does everything until two things overlap."""
        if order.queue == _WARMING:
            process = order.process or subprocesses.spawn(__name__)
            self._warmed_by[process] = order.task
            return process
        has_one = any(each.process and each.queue[0] == order.queue[0] for each in self._running)
        spares = has_one and len(self._owners) > 1  # the last is for an owner who has none
        while len(self._idle) > spares:
            if (process := self._idle.pop()).poll() is None:
                return process
            subprocesses.end(process)
        return subprocesses.spawn(__name__)

    def _is_warming(self) -> bool:
        return any(order.queue == _WARMING for order in self._running + self._waiting)

    def _is_next_cold(self) -> bool:
        return bool(self._idle) and self._warmed_by.get(self._idle[-1]) != self._warming_task

    def _keep_spare(self, after: _Order) -> None:
        if len(self._owners) > 1 and after.queue != _WARMING:
            self._keep_ready()

    def _keep_ready(self) -> None:
        if self._closed or not self._warming_task or self._is_warming():
            return
        wanted = min(2, len(self._owners))
        are_enough = self._idle and len(self._idle) + len(self._running) >= wanted
        if not are_enough or self._is_next_cold():
            with on_behalf_of(Future()):
                self.submit(self._warming_task, owner=_WARMING[0])


def _converse(process: "Popen[bytes]", order: _Order) -> Message:
    tasks: Any = process.stdin
    answers: Any = process.stdout
    try:
        _send(tasks, (order.task, order.arguments, order.callback is not None))
        while (message := pickle.load(answers))[0] == "call" and order.callback:
            _send(tasks, _attempt(order.callback, *message[1]))
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        raise HelperDiedError(
            "The process doing this died; the server may lack the memory for it."
        ) from None
    return message


def _settle(future: Future[Any], message: Message) -> None:
    kind, content = message
    with suppress(InvalidStateError):  # it was cancelled
        (future.set_exception if kind == "error" else future.set_result)(content)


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
