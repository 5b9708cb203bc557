"""One replicate's counts and labels as a file, written a block of rows at a time."""

import math
import shutil
import tempfile
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from seqplan_service.downloads.csv_text import csv_line
from seqplan_workers.arrays import Array
from seqplan_workers.engine.counts import Counts

Fetch = Callable[[int], Counts]  # by block
_CELLS_AT_ONCE = 2**16


def write_csv(path: Path, fetch: Fetch) -> None:
    """Write a row for each sample: its name, label, set and any class, then its counts."""
    counts = fetch(0)
    about = _about_samples(counts)
    with path.open("wb") as file:
        file.writelines([csv_line(["sample", *about, *counts.gene_names]), b"\n"])
        starts = zip(counts.sample_names, *about.values(), strict=True)
        rows = chain.from_iterable(map(_rows, _blocks(counts, fetch)))
        for start, cells in zip(starts, rows, strict=True):
            file.writelines([csv_line(start), b",", cells.as_buffer(), b"\n"])


def _blocks(first: Counts, fetch: Fetch) -> Iterator[Array]:
    yield first.matrix
    for block in range(1, math.ceil(len(first.labels) / len(first.matrix))):
        yield fetch(block).matrix


def _rows(matrix: Array) -> Iterator[pa.StringScalar]:
    """Format a few rows at a time, since a table writer is slow on tens of thousands of columns."""
    genes = matrix.shape[1]
    step = max(1, _CELLS_AT_ONCE // genes)
    for start in range(0, len(matrix), step):
        cells = pa.array(matrix[start : start + step].ravel()).cast(pa.string())
        ends = np.arange(0, len(cells) + 1, genes, dtype=np.int32)
        yield from pc.binary_join(pa.ListArray.from_arrays(ends, cells), ",")


def write_h5ad(path: Path, fetch: Fetch) -> None:
    """HDF5 cannot be written front to back. So make the file with a hole for X, and send that
    around the blocks. The hole takes no disk.
    """
    import h5py
    from anndata import AnnData
    from anndata.io import write_elem

    counts = fetch(0)
    genes = pd.DataFrame(index=pd.Index(counts.gene_names, name="gene"))
    if counts.markers is not None:
        genes["marker"] = counts.markers
    samples = pd.DataFrame(_about_samples(counts), pd.Index(counts.sample_names, name="sample"))
    data = AnnData(obs=samples, var=genes)
    data.strings_to_categoricals()
    at_once = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    at_once.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    with tempfile.TemporaryFile() as frame, path.open("wb") as file:
        with h5py.File(frame, "w") as root:
            write_elem(root, "/", data)
            root.pop("X", None)
            hole = root.create_dataset(
                "X", data.shape, counts.matrix.dtype, dcpl=at_once, fill_time="never"
            )
            hole.attrs.update({"encoding-type": "array", "encoding-version": "0.2.0"})
            start, length = hole.id.get_offset(), hole.nbytes
        frame.seek(0)
        file.write(frame.read(start))
        file.writelines(np.ascontiguousarray(block).data for block in _blocks(counts, fetch))
        frame.seek(start + length)
        shutil.copyfileobj(frame, file)


def _about_samples(counts: Counts) -> dict[str, Array]:
    labels = counts.labels.astype(np.int8)
    about = {"label": labels, "set": np.where(counts.is_test, "test", "training")}
    return about | {"class": np.array(counts.classes)[labels]} if counts.classes else about
