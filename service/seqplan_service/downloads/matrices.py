"""One replicate's counts and labels as a file."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from seqplan_service.results.csv_text import to_csv
from seqplan_workers.engine.counts import Counts


def write_csv(path: Path, counts: Counts) -> None:
    """Write a row for each sample: its name, label and set, then its counts."""
    samples = _samples(counts).reset_index()
    names = [*samples.columns, *counts.gene_names]
    with path.open("wb") as file:
        file.write(to_csv(pd.DataFrame(np.empty((0, len(names))), columns=names)))
        # Row by row, since a table writer is slow on tens of thousands of columns.
        for number, row in enumerate(counts.matrix):
            cells = pa.ListArray.from_arrays([0, len(row)], pa.array(row).cast(pa.string()))
            start = to_csv(samples.iloc[[number]], header=False).removesuffix(b"\n")
            file.writelines([start, b",", pc.binary_join(cells, ",")[0].as_buffer(), b"\n"])


def write_h5ad(path: Path, counts: Counts) -> None:
    from anndata import AnnData

    genes = pd.DataFrame(index=pd.Index(counts.gene_names, name="gene"))
    if counts.markers is not None:
        genes["marker"] = counts.markers
    AnnData(counts.matrix, obs=_samples(counts), var=genes).write_h5ad(path)


def _samples(counts: Counts) -> pd.DataFrame:
    columns = {
        "label": counts.labels.astype(np.int8),
        "set": np.where(counts.is_test, "test", "training"),
    }
    return pd.DataFrame(columns, index=pd.Index(counts.sample_names, name="sample"))
