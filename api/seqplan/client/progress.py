"""A job's progress, shown in a terminal, a notebook or a log."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

Show = Callable[[Mapping[str, Any]], None]

_SECONDS_BETWEEN_LOG_LINES = 15


def duration(seconds: float) -> str:
    """Write a time no more finely than it can be foreseen."""
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def progress_words(job: Mapping[str, Any]) -> str:
    counted = f"{job['progress']['done']:,} of {job['progress']['total']:,} replicates"
    if job["state"] not in ("queued", "running"):
        return f"{counted}, {job['state']}"
    if job["waiting"]:
        return f"{counted}; {job['waiting']}"
    if job["progress"]["done"] == job["progress"]["total"]:
        return f"{counted}, finishing"
    if job["seconds_left"] is None:
        return f"{counted}, starting"
    return f"{counted}, {duration(job['seconds_left'])} left"


@contextmanager
def progress_display() -> Iterator[Show]:
    """Yield a function that shows a job's latest state in the best way that this place allows."""
    if _is_notebook():
        yield _notebook_bar()
    elif sys.stderr.isatty():
        with _terminal_bar() as show:
            yield show
    else:
        yield _log_lines()


def _is_notebook() -> bool:
    """Plotting libraries import IPython and its kernel in plain scripts too."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@contextmanager
def _terminal_bar() -> Iterator[Show]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = BarColumn(30), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True)) as bar:
        task = bar.add_task("", total=None)
        yield lambda job: bar.update(
            task,
            description=progress_words(job),
            completed=job["progress"]["done"],
            total=job["progress"]["total"],
        )


def _notebook_bar() -> Show:
    from html import escape

    from IPython.display import display

    handle = display({"text/plain": ""}, raw=True, display_id=True)

    def show(job: Mapping[str, Any]) -> None:
        words = progress_words(job)
        bar = "<progress value='{done}' max='{total}'></progress>".format(**job["progress"])
        handle.update({"text/html": f"{bar} {escape(words)}", "text/plain": words}, raw=True)

    return show


def _log_lines() -> Show:
    last_line = time.monotonic() - _SECONDS_BETWEEN_LOG_LINES

    def show(job: Mapping[str, Any]) -> None:
        nonlocal last_line
        if job["finished"] or time.monotonic() - last_line >= _SECONDS_BETWEEN_LOG_LINES:
            last_line = time.monotonic()
            print(progress_words(job), file=sys.stderr, flush=True)

    return show
