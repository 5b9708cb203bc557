"""Answering with a download."""

import asyncio
import os
import re
from collections.abc import AsyncIterator
from concurrent.futures import Future
from urllib.parse import quote

import anyio
from fastapi.responses import FileResponse, Response, StreamingResponse

from seqplan_service.downloads.cache import Download
from seqplan_service.errors import NotFoundError

_MEDIA_TYPES = {
    "csv": "text/csv",
    "h5ad": "application/x-hdf5",
    "json": "application/json",
    "pdf": "application/pdf",
    "png": "image/png",
    "svg": "image/svg+xml",
    "yaml": "application/yaml",
    "zip": "application/zip",
}


def gives(*suffixes: str) -> dict[int | str, dict[str, object]]:
    """Describe a download to /docs, as a route's `responses`."""
    return {200: {"content": {_MEDIA_TYPES[suffix]: {} for suffix in suffixes}}}


def headers_for(job_name: str, file_name: str) -> dict[str, str]:
    """Name a file after its job, in characters that no header, shell or file system minds."""
    suffix = file_name.rpartition(".")[2]
    headers = {"Content-Type": _MEDIA_TYPES[suffix] + "; charset=utf-8" * (suffix == "csv")}
    if suffix != "json":
        plain, full = (_file_name(job_name, file_name, flags) for flags in (re.ASCII, re.UNICODE))
        disposition = f'attachment; filename="{plain}"'
        if full != plain:
            disposition += f"; filename*=UTF-8''{quote(full)}"
        headers["Content-Disposition"] = disposition
    return headers


def _file_name(job_name: str, file_name: str, flags: re.RegexFlag) -> str:
    words = re.findall(r"\w+", job_name[:60], flags) + re.findall(r"[\w.]+", file_name, flags)
    return "-".join(words)


async def when_written(download: Download, headers: dict[str, str]) -> Response:
    """Send the file once it is whole."""
    await finished(download.written)
    return FileResponse(download.path, headers=headers, stat_result=_stat(download))


async def while_written(download: Download, headers: dict[str, str]) -> Response:
    """Send a long file as it grows. Refusals come before its first byte."""
    while not download.written.done():
        if download.path.exists() and download.path.stat().st_size:
            return StreamingResponse(_follow(download), headers=headers)
        await asyncio.sleep(0.01)
    return await when_written(download, headers)


async def finished(written: Future[None]) -> None:
    if not written.done():
        # Shielded, as others may be waiting for the same file.
        await asyncio.shield(asyncio.wrap_future(written))
    written.result()


def _stat(download: Download) -> os.stat_result:
    try:
        return download.path.stat()
    except FileNotFoundError:
        raise NotFoundError("The job has just been deleted.") from None


async def _follow(download: Download) -> AsyncIterator[bytes]:
    async with await anyio.open_file(download.path, "rb") as file:
        while True:
            was_whole = download.written.done()
            if piece := await file.read(2**20):
                yield piece
            elif was_whole:
                # A failure breaks the connection, so that part of a table cannot pass for all.
                download.written.result()
                return
            else:
                await asyncio.sleep(0.02)
