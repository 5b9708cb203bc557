"""`python -m seqplan.http` is `seqplan serve`, set up by `SEQPLAN_*` variables alone.

With `--private` it is the child of a `PrivateServer`: it writes one line of JSON,
its URL or its error, and stops when its standard input closes.
"""

import json
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from seqplan.http.server import run, serve
from seqplan.http.settings import ServerSettings
from seqplan.local_server import Address, ServerStartError


def _settings() -> ServerSettings:
    try:
        return ServerSettings()
    except ValidationError as error:
        faults = [
            "".join(f"SEQPLAN_{str(name).upper()}: " for name in fault["loc"]) + fault["msg"]
            for fault in error.errors()
        ]
        raise ServerStartError("\n".join(faults)) from error


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _serve_privately() -> None:
    parent = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever else is printed goes to the log

    def tell_parent(**answer: str) -> None:
        print(json.dumps(answer), file=parent, flush=True)

    @contextmanager
    def publish(address: Address) -> Iterator[None]:
        tell_parent(url=address.url)
        yield

    threading.Thread(target=_stop_with_parent, daemon=True).start()
    try:
        run(_settings(), publish, is_awaited=True)
    except ServerStartError as error:
        tell_parent(error=str(error))
        raise
    os._exit(0)  # all is closed, and the parent would wait for the libraries to be unloaded


def main() -> None:
    try:
        if sys.argv[1:] == ["--private"]:
            _serve_privately()
        else:
            serve(_settings())
    except ServerStartError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
