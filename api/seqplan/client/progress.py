"""A job's progress, shown in a terminal, a notebook or a log."""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from seqplan.records import JobStatus

Show = Callable[[JobStatus, str | None], None]  # with news that is to stay in view

_SECONDS_BETWEEN_LOG_LINES = 15


def duration(seconds: float) -> str:
    """Write a time no more finely than it can be foreseen."""
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def progress_words(job: JobStatus) -> str:
    counted = f"{job.progress.done:,} of {job.progress.total:,} replicates"
    if job.state not in ("queued", "running"):
        return f"{counted}, {job.state}"
    if job.waiting:
        return f"{counted}; {job.waiting}"
    if job.get("compiling"):
        return f"{counted}, compiling (on first use only)"
    if job.progress.done == job.progress.total:
        return f"{counted}, {'confirming the design' if job.get('advice_due') else 'finishing'}"
    if job.seconds_left is None:
        return f"{counted}, starting"
    return f"{counted}, {duration(job.seconds_left)} left"


@contextmanager
def progress_display() -> Iterator[Show]:
    """Yield a function that shows a job's latest state: as a bar, or in a log as lines."""
    # Notebooks and editors replace the stream with their own, which can redraw a line.
    if not sys.stderr.isatty() and sys.stderr is sys.__stderr__:
        yield _log_lines()
        return
    with warnings.catch_warnings(action="ignore"):  # without ipywidgets, the bar is drawn as text
        from tqdm.auto import tqdm

    with tqdm(total=1, bar_format="{percentage:3.0f}% {bar} {desc}", dynamic_ncols=True) as bar:

        def show(job: JobStatus, news: str | None) -> None:
            if news:
                bar.write(news, file=sys.stderr)
            # A share, because the total can change and a notebook's bar would not follow it.
            bar.n = job.progress.done / max(job.progress.total, 1)
            bar.set_description_str(progress_words(job))

        yield show


def _log_lines() -> Show:
    last_line = time.monotonic() - _SECONDS_BETWEEN_LOG_LINES
    was_compiling = False

    def show(job: JobStatus, news: str | None) -> None:
        nonlocal last_line, was_compiling
        if news:
            print(news, file=sys.stderr, flush=True)
        is_due = time.monotonic() - last_line >= _SECONDS_BETWEEN_LOG_LINES
        if job.finished or is_due or (job.get("compiling") and not was_compiling):
            last_line = time.monotonic()
            was_compiling |= bool(job.get("compiling"))
            print(progress_words(job), file=sys.stderr, flush=True)

    return show
