"""Child processes that end when their parent does, even if it is killed outright."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import BinaryIO

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)


def spawn(
    module: str, *arguments: str, environment: Mapping[str, str] | None = None
) -> "subprocess.Popen[bytes]":
    """Run a module with pipes to its input and from its `answers()`."""
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**(environment or {}), **os.environ, **_ONE_THREAD},
        start_new_session=True,  # Ctrl-C goes to the parent alone, which stops in good order
    )
    threading.Thread(target=_relay, args=(child, module), daemon=True).start()
    return child


def _relay(child: "subprocess.Popen[bytes]", module: str) -> None:
    """Pass what a child prints to this process's log, so that the log keeps one format."""
    assert child.stderr
    with child.stderr as lines:
        for line in lines:
            text = line.decode(errors="replace").rstrip()
            logging.getLogger(module).warning("Process %d: %s", child.pid, text)


def end(child: "subprocess.Popen[bytes]") -> None:
    child.kill()
    child.wait()
    for pipe in filter(None, (child.stdin, child.stdout)):
        with suppress(BrokenPipeError):
            pipe.close()


def answers() -> BinaryIO:
    """In a child, take the pipe to the parent. What libraries print goes to the log instead."""
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return pipe


def exit_with_parent() -> None:
    """In a child that has read all its input, exit as soon as the parent's end of it closes."""

    def wait() -> None:
        os.read(0, 1)
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()
