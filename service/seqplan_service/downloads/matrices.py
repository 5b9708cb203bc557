"""One replicate's counts and labels as a file."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from seqplan_service.results.csv_text import csv_line, joined
from seqplan_workers.arrays import Array
from seqplan_workers.engine.counts import Counts


def write_csv(path: Path, counts: Counts) -> None:
    """Write a row for each sample: its name, label and set, then its counts."""
    about = _about_samples(counts)
    with path.open("wb") as file:
        file.writelines([csv_line(["sample", *about, *counts.gene_names]), b"\n"])
        # Row by row, since a table writer is slow on tens of thousands of columns.
        for row, *start in zip(counts.matrix, counts.sample_names, *about.values(), strict=True):
            cells = joined(pa.array(row).cast(pa.string()), ",")
            file.writelines([csv_line(start), b",", cells, b"\n"])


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
