"""One replicate's counts and labels as a file."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from seqplan_service.downloads.csv_text import csv_line
from seqplan_workers.arrays import Array
from seqplan_workers.engine.counts import Counts

_CELLS_AT_ONCE = 2**16


def write_csv(path: Path, counts: Counts) -> None:
    """Write a row for each sample: its name, label and set, then its counts."""
    about = _about_samples(counts)
    with path.open("wb") as file:
        file.writelines([csv_line(["sample", *about, *counts.gene_names]), b"\n"])
        starts = zip(counts.sample_names, *about.values(), strict=True)
        for start, cells in zip(starts, _rows(counts.matrix), strict=True):
            file.writelines([csv_line(start), b",", cells.as_buffer(), b"\n"])


def _rows(matrix: Array) -> Iterator[pa.StringScalar]:
    """Format a few rows at a time, since a table writer is slow on tens of thousands of columns."""
    genes = matrix.shape[1]
    step = max(1, _CELLS_AT_ONCE // genes)
    for start in range(0, len(matrix), step):
        cells = pa.array(matrix[start : start + step].ravel()).cast(pa.string())
        ends = np.arange(0, len(cells) + 1, genes, dtype=np.int32)
        yield from pc.binary_join(pa.ListArray.from_arrays(ends, cells), ",")


def write_h5ad(path: Path, counts: Counts) -> None:
    from anndata import AnnData

    genes = pd.DataFrame(index=pd.Index(counts.gene_names, name="gene"))
    if counts.markers is not None:
        genes["marker"] = counts.markers
    samples = pd.DataFrame(_about_samples(counts), pd.Index(counts.sample_names, name="sample"))
    AnnData(counts.matrix, obs=samples, var=genes).write_h5ad(path)


def _about_samples(counts: Counts) -> dict[str, Array]:
    return {
        "label": counts.labels.astype(np.int8),
        "set": np.where(counts.is_test, "test", "training"),
    }
