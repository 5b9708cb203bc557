"""Answering with a download."""

import re
from collections.abc import AsyncIterator
from urllib.parse import quote

from fastapi.responses import Response, StreamingResponse

from seqplan_service.downloads.downloads import Download

_PIECE_BYTES = 2**18  # what a slow client's connection holds on to
_MEDIA_TYPES = {
    "csv": "text/csv",
    "h5ad": "application/x-hdf5",
    "json": "application/json",
    "pdf": "application/pdf",
    "png": "image/png",
    "svg": "image/svg+xml",
    "txt": "text/plain",
    "yaml": "application/yaml",
    "zip": "application/zip",
}


def gives(*suffixes: str) -> dict[int | str, dict[str, object]]:
    """Describe a download to /docs, as a route's `responses`."""
    return {200: {"content": {_MEDIA_TYPES[suffix]: {} for suffix in suffixes}}}


def headers_for(job_name: str, file_name: str, attached: bool = False) -> dict[str, str]:
    """Name a file after its job, in characters that no header, shell or file system minds.

    JSON is an answer and not a file, unless it is `attached`.
    """
    suffix = file_name.rpartition(".")[2]
    headers = {
        "Content-Type": _MEDIA_TYPES[suffix] + "; charset=utf-8" * (suffix in ("csv", "txt"))
    }
    if attached or suffix != "json":
        plain, full = (_file_name(job_name, file_name, flags) for flags in (re.ASCII, re.UNICODE))
        disposition = f'attachment; filename="{plain}"'
        if full != plain:
            disposition += f"; filename*=UTF-8''{quote(full)}"
        headers["Content-Disposition"] = disposition
    return headers


def _file_name(job_name: str, file_name: str, flags: re.RegexFlag) -> str:
    words = re.findall(r"\w+", job_name[:60], flags) + re.findall(r"[\w.]+", file_name, flags)
    return "-".join(words)


async def respond(download: Download, headers: dict[str, str]) -> Response:
    """Send a small file once it is whole, and a large one as it is written.

    A failure halfway breaks the connection, so that part of a file cannot pass for all of it.
    """
    start, rest = await download()
    if rest is None and len(start) <= _PIECE_BYTES:
        return Response(start, headers=headers)

    async def pieces() -> AsyncIterator[bytes]:
        for at in range(0, len(start), _PIECE_BYTES):
            yield start[at : at + _PIECE_BYTES]
        if rest:
            async for piece in rest:
                yield piece

    length = {} if rest else {"Content-Length": str(len(start))}
    return StreamingResponse(pieces(), headers=headers | length)
