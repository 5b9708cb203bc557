"""The command that runs the service."""

from pathlib import Path
from typing import Annotated

from typer import Option

from seqplan.client.dataset import given
from seqplan.client.errors import InputError, SeqplanError
from seqplan.local_server import ServerStartError


def serve(
    host: Annotated[
        str | None, Option(metavar="H", help="The address to listen on; by default 127.0.0.1.")
    ] = None,
    port: Annotated[int | None, Option(metavar="P", help="By default 8000.")] = None,
    data_dir: Annotated[
        Path | None, Option(metavar="DIR", help="The folder of the catalogue and the results.")
    ] = None,
    workers: Annotated[
        int | None,
        Option(
            metavar="N", help="Local workers; by default, one for each core that memory allows."
        ),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDR", help="Use this Dask scheduler, not local workers.")
    ] = None,
    store: Annotated[
        str | None, Option(metavar="URL", help="Keep arrays here, such as s3://bucket/prefix.")
    ] = None,
) -> None:
    """Run the service, with its web page.

    It prints a link that signs you in. Every option is also a variable, such as SEQPLAN_DATA_DIR.

    \b
    Examples:
      seqplan serve
      seqplan serve --data-dir /srv/seqplan --workers 16
    """
    from pydantic import ValidationError

    from seqplan.http.server import serve as serve_until_stopped
    from seqplan_service.settings import ServiceSettings

    options = given(
        host=host, port=port, data_dir=data_dir, workers=workers, scheduler=scheduler, store=store
    )
    try:
        serve_until_stopped(ServiceSettings(**options))
    except ValidationError as invalid:
        lines = (": ".join([*map(str, error["loc"]), error["msg"]]) for error in invalid.errors())
        raise InputError("\n".join(lines)) from None
    except ServerStartError as error:
        raise SeqplanError(str(error)) from None
