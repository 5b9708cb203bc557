"""Child processes that end when their parent does, even if it is killed outright."""

import gc
import importlib
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import BinaryIO

ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",  # Apple's Accelerate
    "NUMBA_NUM_THREADS": "1",
}


def spawn(
    module: str, *arguments: str, environment: Mapping[str, str] | None = None
) -> "subprocess.Popen[bytes]":
    """Run a module's `main(*arguments)` with pipes to its input and from its `answers()`."""
    child = subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import run; run()", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**(environment or {}), **os.environ, **ONE_THREAD},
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


@contextmanager
def loading() -> Iterator[None]:
    """Import libraries without the garbage collector, which then leaves them alone for good.

    Its walks through them find nothing, slow a start by a tenth, and would later stall requests.
    """
    gc.collect()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def run() -> None:
    """Be the child that `spawn` asked for."""
    module, *arguments = sys.argv[1:]
    with loading():
        main = importlib.import_module(module).main
    main(*arguments)
