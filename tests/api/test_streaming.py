"""A long table is sent while it is still being written."""

import asyncio
from concurrent.futures import Future

import pytest

from seqplan.http.files import while_written
from seqplan_service.downloads.cache import Download


async def read_as_it_grows(path, failure):
    download = Download(path, Future())
    path.write_bytes(b"header\n")
    pieces = (await while_written(download, {})).body_iterator
    first = await anext(pieces)
    with path.open("ab") as file:
        file.write(b"row\n")
    if failure:
        download.written.set_exception(failure)
    else:
        download.written.set_result(None)
    return [first, *[piece async for piece in pieces]]


def test_the_start_is_sent_before_the_end_exists(tmp_path):
    assert asyncio.run(read_as_it_grows(tmp_path / "table", None)) == [b"header\n", b"row\n"]


def test_a_failure_halfway_does_not_end_like_a_whole_table(tmp_path):
    with pytest.raises(MemoryError):
        asyncio.run(read_as_it_grows(tmp_path / "table", MemoryError()))
