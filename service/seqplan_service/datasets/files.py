"""From an uploaded file to its unpacked bytes, within the size limit."""

import bz2
import io
import lzma
from pathlib import Path
from typing import Any

from isal import igzip, isal_zlib  # three times as fast as gzip and zlib

from seqplan_service.datasets.limits import Allowance
from seqplan_service.datasets.refusal import refusal

NamedFile = tuple[str, Path]  # the name that the user knows it by, and where it is

HDF5 = b"\x89HDF"
ZIP = b"PK\x03\x04"
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_GZIP = b"\x1f\x8b"


def _open_zstd(path: Path, _mode: str) -> Any:
    import pyarrow  # the API's process imports this module too, and unpacks nothing

    return pyarrow.input_stream(path, compression="zstd")


_COMPRESSIONS = {
    _GZIP: igzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": _open_zstd,
}
_InflateError: type[Exception] = isal_zlib.error  # type: ignore[assignment]
_PIECE = 1 << 22
_UNREADABLE = {
    (b"%%MatrixMarket",): "is a Matrix Market file, which has no names. Save it as h5ad or CSV",
    (b"BAM\1", b"@HD\t", b"@SQ\t"): "holds alignments. Count reads per gene first",
    (b"%PDF", b"\x89PNG"): "is a document or an image, not a table",
}


def unpack(file: NamedFile, allowance: Allowance) -> bytes:
    """Return a file's content. Compression is told by the first bytes, whatever the name."""
    name, path = file
    allowance.check(name, max(path.stat().st_size, _declared_size(path, allowance.left)))
    with path.open("rb") as stream:
        start = stream.read(8)
    opener = next((how for magic, how in _COMPRESSIONS.items() if start.startswith(magic)), open)
    content = io.BytesIO()
    try:
        with opener(path, "rb") as stream:  # type: ignore[operator]
            while piece := stream.read(_PIECE):
                allowance.spend(name, len(piece))
                content.write(piece)
    except (OSError, EOFError, _InflateError, lzma.LZMAError) as error:
        raise refusal(allowance.field, f"{name} is damaged or cut short: {error}") from error
    data = content.getvalue()
    if data[257:262] == b"ustar":
        raise refusal(allowance.field, f"{name} is an archive. Unpack it and give the files in it.")
    for starts, complaint in _UNREADABLE.items():
        if data.startswith(starts):
            raise refusal(allowance.field, f"{name} {complaint}.")
    return data


def _declared_size(path: Path, left: int) -> int:
    """Gzip ends with its unpacked size, modulo 2³², which spares unpacking most oversized files."""
    packed = path.stat().st_size
    with path.open("rb") as stream:
        # A file cut short ends with noise, so believe only what its packing could achieve.
        if packed < 18 or stream.read(2) != _GZIP:
            return 0
        start = isal_zlib.decompressobj(wbits=31)
        stream.seek(-4, io.SEEK_END)
        declared = int.from_bytes(stream.read(4), "little")
        if declared <= left:
            return 0
        stream.seek(0)
        sample = stream.read(1 << 14)
    try:
        ratio = len(start.decompress(sample)) / len(sample)
    except _InflateError:
        return 0
    return declared if declared < 2 * ratio * packed else 0
