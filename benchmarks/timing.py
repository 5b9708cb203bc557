"""Timing a call."""

import compileall
import importlib.util
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from seqplan_service.cluster.config import MALLOC


def allocate_as_a_worker() -> None:
    """Start this program again with the workers' settings, which malloc reads only at the start."""
    if not MALLOC.items() <= os.environ.items():
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | MALLOC)
    for name in MALLOC:  # a server gives them to its workers alone
        del os.environ[name]


def cpu_seconds(call: Callable[[], object], at_least: float = 0.2, warm_up: bool = True) -> float:
    """Return the mean CPU time of a call, repeating it for `at_least` seconds."""
    if warm_up:
        call()
    start, calls = time.process_time(), 0
    while calls == 0 or time.process_time() - start < at_least:
        call()
        calls += 1
    return (time.process_time() - start) / calls


def command_seconds(command: Sequence[object]) -> tuple[float, float]:
    """Return the wall time, and the CPU time of all the command's processes."""
    start, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([*map(str, command)], check=True, capture_output=True)
    return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def compile_sources() -> None:
    """Installing a wheel does this; a checkout may be without."""
    for package in ("seqplan", "seqplan_service", "seqplan_workers"):
        compileall.compile_dir(Path(importlib.util.find_spec(package).origin).parent, quiet=1)
