"""The groups under a job's own, each written once: count matrices and prepared models."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import zarr

from seqplan_service.store.draft import Draft
from seqplan_service.store.storage import Storage
from seqplan_workers.arrays import Array
from seqplan_workers.engine.counts import Counts, block_rows
from seqplan_workers.models.base import Prepared


def encode_counts(path: str, counts: Counts, attributes: dict[str, Any]) -> dict[str, bytes]:
    draft = Draft(attributes | {"markers_known": counts.markers is not None})
    samples, genes = counts.matrix.shape
    chunks = (min(samples, block_rows(0, genes).stop), genes)
    draft.add("counts", ["sample", "gene"], counts.matrix, chunks=chunks)
    draft.add("sample", ["sample"], np.array(counts.sample_names, dtype=object))
    draft.add("gene", ["gene"], np.array(counts.gene_names, dtype=object))
    draft.add("label", ["sample"], np.asarray(counts.labels, dtype=np.int8))
    draft.add("is_test", ["sample"], np.asarray(counts.is_test, dtype=np.int8))
    if counts.markers is not None:
        draft.add("is_marker", ["gene"], np.asarray(counts.markers, dtype=np.int8))
    return _placed(path, draft)


def decode_counts(group: zarr.Group, block: int) -> Counts:
    matrix: Any = group["counts"]
    return Counts(
        matrix=matrix[block_rows(block, matrix.shape[1])],
        labels=whole(group, "label"),
        is_test=whole(group, "is_test").astype(bool),
        sample_names=whole(group, "sample").tolist(),
        gene_names=whole(group, "gene").tolist(),
        markers=whole(group, "is_marker").astype(bool) if group.attrs["markers_known"] else None,
    )


def encode_prepared(path: str, preparation: str, prepared: Prepared) -> dict[str, bytes]:
    draft = Draft({"preparation": preparation, "arrays": list(prepared)})
    for name, values in prepared.items():
        array = np.asarray(values)
        draft.add(name, [f"{name}_{axis}" for axis in range(array.ndim)], array)
    return _placed(path, draft)


def decode_prepared(group: zarr.Group) -> Prepared:
    names: Any = group.attrs["arrays"]
    return {name: whole(group, name) for name in names}


class StoredPrepared(Mapping[str, Array]):
    """Reads each array when it is first wanted: a job's readers need a few of a pilot's forty."""

    def __init__(self, storage: Storage, path: str) -> None:
        self._storage, self._path = storage, path
        with storage.group(path) as group:
            names: Any = group.attrs["arrays"]
        self._arrays: dict[str, Array | None] = dict.fromkeys(names)

    def __getitem__(self, name: str) -> Array:
        if (array := self._arrays[name]) is None:
            with self._storage.group(self._path) as group:
                array = self._arrays[name] = whole(group, name)
        return array

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)


def whole(group: zarr.Group, name: str) -> Array:
    array: Any = group[name]
    return np.asarray(array[...])


def _placed(path: str, draft: Draft) -> dict[str, bytes]:
    """Put a group's files under its path, with the groups between it and the job's."""
    files = {f"{path}/{name}": content for name, content in draft.take().items()}
    empty_group = Draft().take()["zarr.json"]
    return files | {f"{above}/zarr.json": empty_group for above in PurePosixPath(path).parents[:-1]}
