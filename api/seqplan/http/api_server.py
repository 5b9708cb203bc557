"""The API on uvicorn."""

import socket

import uvicorn
from pydantic import ByteSize

from seqplan.http.app import create_app
from seqplan.http.changes import Changes
from seqplan.http.context import Backend
from seqplan_service.downloads.downloads import Downloads
from seqplan_service.service import Service
from seqplan_service.users import Users


class ApiServer(uvicorn.Server):
    def __init__(self, service: Service, users: Users, max_upload: ByteSize) -> None:
        self._backend = Backend(service, users, Downloads(service), Changes())
        self._stop_watching = service.watchers.add(self._backend.changes.announce)
        config = uvicorn.Config(
            create_app(self._backend, max_upload),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=75,  # longer than clients and proxies keep an idle connection
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._stop_watching()
        self._backend.changes.stop()
        await super().shutdown(sockets)
