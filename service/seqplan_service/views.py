"""What the service tells its callers."""

from datetime import datetime
from enum import StrEnum
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from seqplan_workers.study import Skipped, Written

Item = TypeVar("Item")


class View(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class User(View):
    """Who is asking. An administrator may do whatever an owner may."""

    name: str
    admin: bool = False

    def acts_for(self, owner: str) -> bool:
        return self.admin or self.name == owner


class State(StrEnum):
    """Where a job stands. Only `extend` takes a job out of a finished state."""

    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def finished(self) -> bool:
        return self not in (State.QUEUED, State.RUNNING)


class Progress(View):
    """Replicates, summed over the scenarios. With `precision`, the total falls as they stop."""

    done: int
    total: int


class Job(View):
    """A submitted study with its state."""

    id: str
    name: str
    owner: str
    shared: bool
    """Whether every user may read the results."""
    state: State
    progress: Progress
    advice_due: bool = False
    """The job has been asked for advice, and is yet to give it."""
    seconds_left: float | None = None
    """The time left at the present share of the workers, once it has been measured."""
    waiting: str | None = None
    """Why an unfinished job is not advancing."""
    compiling: bool = False
    """A worker is compiling code that this job needs, which it does only on first use."""
    error: str | None
    """Why the job failed."""
    scenarios: int
    pipelines: int
    replicates: int
    seed: int
    metrics: list[str]
    datasets: list[str]
    disk_bytes: int
    """What the job takes on disk; until it finishes, the most that it may take."""
    science_version: int
    revision: int
    """Rises whenever the results, the state or the advice change."""
    created: datetime
    started: datetime | None
    finished: datetime | None

    @property
    def is_idle(self) -> bool:
        """Nothing of it will change until someone asks."""
        return self.state.finished and not self.advice_due


class Event(View):
    """One line of a job's log."""

    time: datetime
    kind: str
    message: str


class Estimate(View):
    """What a spec would take."""

    scenarios: list[dict[str, Written]]
    pipelines: list[dict[str, Written]]
    skipped: list[Skipped]
    replicates: int
    results: int
    """Scenarios × pipelines × replicates, less those skipped."""
    cpu_seconds: float | None
    """Measured on a sample of the scenarios; null if the workers gave no answer in time."""
    seconds: float | None
    """The run time on the present workers, if no one else uses them."""
    workers: int
    disk_bytes: int
    """Before compression."""
    memory_bytes: int
    """For one worker."""


class DatasetRecord(View):
    """Uploaded counts. Only a labelled dataset can be used in a spec."""

    id: str
    name: str
    owner: str
    upload: str
    """The id of the dataset that first had these counts. They are stored once."""
    labelled: bool
    description: dict[str, Any]
    disk_bytes: int
    created: datetime


class Page(View, Generic[Item]):
    """Part of a list, newest first."""

    # For each `Page[...]`, pydantic would search every loaded module for the source.
    model_config = ConfigDict(use_attribute_docstrings=False)

    items: list[Item]
    total: int


class Health(View):
    """How the service is doing. Counters start from 0 with the process."""

    problems: list[str]
    """Why jobs cannot advance; empty when the service is ready."""
    workers: int
    jobs: dict[State, int]
    busy_helpers: int
    tasks_in_flight: int
    tasks_done: int
    tasks_retried: int
    worker_seconds: float
