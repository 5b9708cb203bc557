"""Building a Zarr group in memory."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import zarr
from zarr.abc.buffer import Buffer
from zarr.codecs import BloscCodec, Crc32cCodec
from zarr.storage import MemoryStore

from seqplan_workers.arrays import Array

FORMAT_VERSION = 1
_COMPRESSOR = BloscCodec(cname="zstd", clevel=1, shuffle="shuffle")
CODECS = (_COMPRESSOR, Crc32cCodec())


class Draft:
    """A group whose files are yet to be stored."""

    def __init__(self, attributes: Mapping[str, Any] | None = None, checksums: bool = True) -> None:
        self._codecs = CODECS if checksums else (_COMPRESSOR,)
        self._files: dict[str, Buffer] = {}
        self.group = zarr.create_group(MemoryStore(self._files), attributes=dict(attributes or {}))

    def create(
        self,
        name: str,
        dimensions: Sequence[str],
        shape: Sequence[int],
        dtype: np.dtype[Any],
        chunks: Sequence[int] | None = None,
        attributes: Mapping[str, Any] | None = None,
    ) -> "zarr.Array[Any]":
        is_text = dtype.kind in "OUT"
        return zarr.create_array(
            self.group.store,
            name=name,
            shape=tuple(shape),
            chunks=tuple(max(1, length) for length in chunks or shape),
            dtype=str if is_text else dtype,
            fill_value="missing" if is_text else _missing(dtype),
            dimension_names=dimensions,
            attributes=dict(attributes or {}),
            compressors=self._codecs,
            chunk_key_encoding={"name": "default", "separator": "."},
            config={"write_empty_chunks": True},
        )

    def add(self, name: str, dimensions: Sequence[str], values: Array, **options: Any) -> None:
        self.create(name, dimensions, values.shape, values.dtype, **options)[...] = values

    def take(self) -> dict[str, bytes]:
        """Hand over the files made since the last call."""
        files = {name: content.to_bytes() for name, content in self._files.items()}
        self._files.clear()
        return files


def content_hash(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(f"{name}:{len(files[name])}:".encode())
        digest.update(files[name])
    return digest.hexdigest()[:32]


def _missing(dtype: np.dtype[Any]) -> float | None:
    """Return what a lost chunk reads as in other programs: nothing that a real one holds."""
    return {"f": np.nan, "i": -2}.get(dtype.kind)
