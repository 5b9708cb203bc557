"""Reading and storing a dataset. It runs in a helper process, and returns the record's columns."""

from pathlib import Path
from typing import Any

import zarr

from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.storage import load, save
from seqplan_service.datasets.upload import Upload
from seqplan_service.settings import ServiceSettings
from seqplan_service.store.draft import Draft, content_hash
from seqplan_service.store.paths import dataset_path
from seqplan_service.store.storage import open_storage


def store_files(
    settings: ServiceSettings,
    path: str,
    counts: list[tuple[str, Path]],
    sheet: tuple[str, Path] | None,
    options: ReadOptions,
) -> dict[str, Any]:
    from seqplan_service.datasets.reading import read_upload  # it imports pandas

    return _store(settings, path, read_upload(counts, sheet, options))


def store_relabelled(
    settings: ServiceSettings, path: str, original_id: str, options: ReadOptions
) -> dict[str, Any]:
    with open_storage(settings).group(dataset_path(original_id)) as group:
        upload = load(group)
    return _store(settings, path, upload.relabel(options))


def _store(settings: ServiceSettings, path: str, upload: Upload) -> dict[str, Any]:
    draft = Draft()
    with zarr.config.set({"array.write_empty_chunks": True}):
        save(upload, draft.group)
    files = draft.take()
    open_storage(settings).write(path, files)
    return {
        "labelled": upload.labelling is not None,
        "description": upload.description.model_dump(mode="json"),
        "content_hash": content_hash(files),
        "disk_bytes": sum(map(len, files.values())),
    }
