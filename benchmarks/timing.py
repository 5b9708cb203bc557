"""Timing a call."""

import time
from collections.abc import Callable


def cpu_seconds(call: Callable[[], object], at_least: float = 0.2, warm_up: bool = True) -> float:
    """Return the mean CPU time of a call, repeating it for `at_least` seconds."""
    if warm_up:
        call()
    start, calls = time.process_time(), 0
    while calls == 0 or time.process_time() - start < at_least:
        call()
        calls += 1
    return (time.process_time() - start) / calls
