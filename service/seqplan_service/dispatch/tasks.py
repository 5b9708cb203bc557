"""What the pool is given to run, and by whom."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from seqplan_workers.models.base import Inputs


@dataclass(frozen=True)
class Input:
    """A dataset or a prepared model, which is read only when the workers lack it."""

    key: str  # its name and content hash
    load: Callable[[], Inputs]


@dataclass(eq=False)
class Task:
    """A call of a function in `work`."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    inputs: Sequence[Input]
    title: str  # for messages, such as "replicates 0 to 9 of scenario 3"
    finished: Callable[[Any], None]  # gets the result, once
    seconds: float | None = None  # expected, if that is known


class Demand(ABC):
    """A job or a request that wants tasks run. The pool calls it on the dispatcher's loop."""

    owner: str
    memory: int  # that a worker needs for one of its tasks
    seconds_left: float = 0.0  # of one worker's time; the owner's shortest demand goes first

    @abstractmethod
    def next_task(self, threads: int) -> Task | None:
        """Hand over a task, if one is ready, for a cluster with that many threads."""

    @abstractmethod
    def fail(self, error: Exception) -> None:
        """Take an error that trying again would not mend."""

    def note(self, kind: str, message: str) -> None:  # noqa: B027
        """Hear of a mishap that the pool is dealing with."""


class TaskError(Exception):
    """A task raised an error, or killed its workers. The message is for the user."""
