"""Making a dataset. It runs in a helper process, and returns the record's columns."""

from dataclasses import replace
from typing import Any

import zarr

from seqplan_service.catalogue.datasets import Whereabouts
from seqplan_service.datasets.files import NamedFile
from seqplan_service.datasets.limits import MAX_BYTES
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.refusal import listed, refusal
from seqplan_service.datasets.stored import LaterAnnotation, StoredDataset
from seqplan_service.datasets.upload import Upload
from seqplan_service.datasets.zarr_layout import save
from seqplan_service.settings import ServiceSettings
from seqplan_service.store.draft import Draft, content_hash
from seqplan_service.store.storage import open_storage


def store_files(
    settings: ServiceSettings,
    path: str,
    counts: list[NamedFile],
    sheet: NamedFile | None,
    options: ReadOptions,
) -> dict[str, Any]:
    from seqplan_service.datasets.reading import read_upload  # it imports pandas

    upload, draft = read_upload(counts, sheet, options), Draft()
    with zarr.config.set({"array.write_empty_chunks": True}):
        save(upload, draft.group)
    files = draft.take()
    open_storage(settings).write(path, files)
    return _columns(upload, files)


def annotate(
    settings: ServiceSettings, original: Whereabouts, sheet: NamedFile | None, options: ReadOptions
) -> dict[str, Any]:
    """Give stored counts other classes, or a further sheet. Nothing is written to the store."""
    upload = StoredDataset(open_storage(settings), original).upload()
    upload = _with_sheet(upload, sheet, options) if sheet else upload.relabel(options)
    text = LaterAnnotation.of(upload).text()
    return _columns(upload, {original.upload: text.encode()}) | {"annotation": text}


def _with_sheet(upload: Upload, file: NamedFile, options: ReadOptions) -> Upload:
    """The sheet's columns join those that are there, or replace them. Ignored samples get none."""
    from seqplan_service.datasets.reading import read_sheet

    names, ignored = upload.sample_names, set(options.ignore)
    if unknown := sorted(ignored - set(names)):
        message = f"there is no sample {listed(unknown)}. The samples are: {listed(names)}."
        raise refusal("ignore", message)
    kept = [name for name in names if name not in ignored]
    added = read_sheet(file, MAX_BYTES).annotate([[name] for name in kept], options, ordered=True)
    columns = {
        column: dict(zip(kept, cells, strict=True)) for column, cells in added.columns.items()
    }
    sheet = {column: [cells.get(name, "") for name in names] for column, cells in columns.items()}
    notes = list(dict.fromkeys(upload.notes + added.notes))
    upload = replace(upload, sheet=upload.sheet | sheet, notes=notes, labelling=None)
    return upload.relabel(options.model_copy(update={"label": options.label or added.label}))


def _columns(upload: Upload, content: dict[str, bytes]) -> dict[str, Any]:
    return {
        "labelled": upload.labelling is not None,
        "description": upload.description.model_dump(mode="json"),
        "content_hash": content_hash(content),
        "disk_bytes": sum(map(len, content.values())),
    }
