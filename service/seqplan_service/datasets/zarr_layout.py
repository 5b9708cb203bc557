"""An upload as a Zarr group, which `xarray.open_zarr` opens."""

from typing import Any

import numpy as np
import zarr

from seqplan_service.datasets.description import Description
from seqplan_service.datasets.labels import Labelling
from seqplan_service.datasets.refusal import refusal
from seqplan_service.datasets.upload import Upload, unlabelled
from seqplan_service.store.draft import CODECS
from seqplan_workers.arrays import Array
from seqplan_workers.dataset import DatasetFacts

FORMAT_VERSION = 1
_CHUNK_CELLS = 2_000_000


def save(upload: Upload, group: zarr.Group) -> None:
    """Write an upload. The attributes go last, so a group that has them is complete."""
    samples, genes = upload.counts.shape
    chunks = (min(samples, 256), min(genes, _CHUNK_CELLS // min(samples, 256)))
    group.create_array(
        "counts",
        data=upload.counts,
        chunks=chunks,
        dimension_names=("sample", "gene"),
        compressors=CODECS,
    )
    sheet = np.array(list(upload.sheet.values()), dtype=object).reshape(-1, samples)
    _save_text(group, "sample", upload.sample_names, "sample")
    _save_text(group, "gene", upload.gene_names, "gene")
    _save_text(group, "column", list(upload.sheet), "column")
    _save_text(group, "sheet", sheet, "column", "sample")
    labelling = upload.labelling
    group.update_attributes(
        {
            "format_version": FORMAT_VERSION,
            "notes": upload.notes,
            "description": upload.description.model_dump(mode="json"),
            "labelling": labelling.model_dump(mode="json") if labelling else None,
            "facts": upload.facts.model_dump(mode="json") if labelling else None,
        }
    )


def load(group: zarr.Group) -> Upload:
    stored = _attributes(group)
    return Upload(
        format=stored["description"]["format"],
        counts=_values(group, "counts"),
        gene_names=_values(group, "gene").tolist(),
        sample_names=_values(group, "sample").tolist(),
        sheet=load_sheet(group),
        notes=stored["notes"],
        labelling=stored["labelling"] and Labelling.model_validate(stored["labelling"]),
    )


def load_sheet(group: zarr.Group) -> dict[str, list[str]]:
    columns, sheet = _values(group, "column").tolist(), _values(group, "sheet").tolist()
    return dict(zip(columns, sheet, strict=True))


def load_description(group: zarr.Group) -> Description:
    return Description.model_validate(_attributes(group)["description"])


def load_facts(group: zarr.Group) -> DatasetFacts:
    """Read all but the counts, or raise SpecError if no label is chosen."""
    if (facts := _attributes(group)["facts"]) is None:
        raise unlabelled([column.name for column in load_description(group).columns])
    return DatasetFacts.model_validate(facts)


def _attributes(group: zarr.Group) -> dict[str, Any]:
    stored: dict[str, Any] = group.attrs.asdict()
    if stored["format_version"] > FORMAT_VERSION:
        raise refusal("dataset", "was stored by a later release of seqplan; upgrade to open it")
    return stored


def _save_text(group: zarr.Group, name: str, text: Array | list[str], *dimensions: str) -> None:
    values = np.array(text, dtype=object)
    chunks = tuple(max(size, 1) for size in values.shape)
    array = group.create_array(
        name,
        shape=values.shape,
        chunks=chunks,
        dtype=str,
        dimension_names=dimensions,
        compressors=CODECS,
    )
    array[...] = values


def _values(group: zarr.Group, name: str) -> Array:
    return np.asarray(zarr.open_array(group.store_path / name, mode="r")[...])
