"""AnnData files: samples are observations, and `obs` is their sheet."""

from typing import Any

import numpy as np

from seqplan_service.datasets.count_table import CountTable
from seqplan_service.datasets.limits import check_cells
from seqplan_service.datasets.names import tidy, tidy_all
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.values import checked_matrix
from seqplan_workers.arrays import Array

_COUNT_LAYERS = ("layers/counts", "layers/raw_counts", "layers/count", "layers/raw")


def read(name: str, file: Any, options: ReadOptions) -> CountTable:
    from anndata.io import read_elem

    place = next((layer for layer in _COUNT_LAYERS if layer in file), "X")
    counts = _matrix(name, file[place])
    if place == "X" and "raw/X" in file and not _is_whole(counts):
        place, counts = "raw/X", _matrix(name, file["raw/X"])
    obs = read_elem(file["obs"])
    var = read_elem(file["raw/var" if place == "raw/X" else "var"])
    if options.samples_in == "columns":
        obs, var, counts = var, obs, counts.T
    samples, genes = _texts(obs.index), _texts(var.index)
    traits = {tidy(str(column)): _texts(obs[column]) for column in obs.columns}
    counts = checked_matrix(name, counts, samples, genes)
    return CountTable(name, "h5ad", counts, genes, samples, traits, [f"Counts are from {place}."])


def _matrix(name: str, element: Any) -> Array:
    from anndata.io import read_elem

    rows, columns = element.attrs.get("shape", getattr(element, "shape", ()))
    check_cells(name, int(rows), int(columns))
    matrix = read_elem(element)
    if hasattr(matrix, "toarray"):
        matrix.check_format(full_check=True)
        matrix = matrix.toarray()
    if matrix.dtype.kind not in "iuf":
        raise ValueError("its matrix does not hold numbers")
    return np.asarray(matrix)


def _is_whole(counts: Array) -> bool:
    return np.array_equal(counts, np.abs(np.round(counts)))


def _texts(values: Any) -> list[str]:
    texts = [
        "" if missing else str(value).removesuffix(".0") if type(value) is float else str(value)
        for value, missing in zip(values.tolist(), values.isna().tolist(), strict=True)
    ]
    return tidy_all(texts)
