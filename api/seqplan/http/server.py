"""Running the service and its API until told to stop."""

import logging
import os
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from typing import TYPE_CHECKING

from seqplan.http.logs import configure_logging
from seqplan.http.settings import ServerSettings
from seqplan.local_server import Address, ServerStartError, announced, require_unix, write_private
from seqplan_service import warming
from seqplan_service.errors import StartError, UnavailableError
from seqplan_service.helpers import Helpers
from seqplan_service.settings import ServiceSettings
from seqplan_service.subprocesses import loading

if TYPE_CHECKING:
    from seqplan.http.api_server import ApiServer

logger = logging.getLogger(__name__)

TOKEN_FILE = "admin-token"
_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def serve(settings: ServiceSettings) -> None:
    """Serve until SIGINT or SIGTERM, known to this account's commands."""

    @contextmanager
    def publish(address: Address) -> Iterator[None]:
        with announced(address):
            print(_greeting(address, settings, is_first_start), flush=True)
            yield

    is_first_start = not (settings.data_dir / TOKEN_FILE).exists()
    run(ServerSettings(**dict(settings)), publish)


def run(
    settings: ServerSettings,
    publish: Callable[[Address], AbstractContextManager[object]],
    is_awaited: bool = False,
) -> None:
    """Serve until SIGINT or SIGTERM, inside `publish(address)`.

    If it `is_awaited` by a command, which will need a helper at once, one starts beside it.
    """
    require_unix()
    configure_logging()
    _prepare_process()
    with suppress(KeyboardInterrupt), ExitStack() as running:
        listener = running.enter_context(_listen(settings.host, settings.port))
        helpers = running.enter_context(closing(Helpers()))
        if is_awaited:
            helpers.warm_up(warming.for_uploads)
        try:
            with loading():
                server, address = _start(settings, _url(listener), helpers, running)
        except (StartError, UnavailableError, OSError) as error:
            raise ServerStartError(str(error)) from error
        running.enter_context(publish(address))
        logger.info("serving", extra={"url": address.url, "data_dir": settings.data_dir})
        server.run([listener])
    logger.info("stopped")


def _start(
    settings: ServerSettings, url: str, helpers: Helpers, running: ExitStack
) -> tuple["ApiServer", Address]:
    """Each import comes as late as it can, so that the cluster starts meanwhile."""
    from seqplan_service.startup import started_up

    link = running.enter_context(started_up(settings))

    from seqplan.http.api_server import ApiServer
    from seqplan_service.service import Service
    from seqplan_service.users import Users

    service = running.enter_context(Service(settings, link, helpers))
    address = Address(url, _administrator_token(settings))
    return ApiServer(
        service, Users(service.database, service.reserve, address.token), settings.max_upload
    ), address


def _prepare_process() -> None:
    import resource  # Windows has none, and must get as far as being told so

    # uvicorn raises the signal again once it has stopped; this makes that an orderly exit too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.environ.pop("SEQPLAN_TOKEN", None)  # no worker needs it
    # An upload may be a file for each of a thousand samples, all open at once.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 8192)), hard))


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise ServerStartError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = _LOOPBACK_FOR.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _administrator_token(settings: ServiceSettings) -> str:
    from seqplan_service.users import make_token

    if settings.token:
        return settings.token.get_secret_value().strip() or make_token()
    file = settings.data_dir / TOKEN_FILE
    if not (file.exists() and file.read_text().strip()):
        write_private(file, make_token() + "\n")
    return file.read_text().strip()


def _greeting(address: Address, settings: ServiceSettings, is_first_start: bool) -> str:
    """The token is shown when it is new, or on a terminal; otherwise this is someone's log."""
    if settings.token:
        return f"seqplan is at {address.url}/\nSign in with the token in SEQPLAN_TOKEN."
    link = f"#token={address.token}" if is_first_start or sys.stdout.isatty() else ""
    file = settings.data_dir / TOKEN_FILE
    return f"seqplan is at {address.url}/{link}\nThe administrator's token is in {file}"
