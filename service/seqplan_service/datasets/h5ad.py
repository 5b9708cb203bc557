"""AnnData files: samples are observations, and `obs` is their sheet."""

import io
from typing import Any

import numpy as np

from seqplan_service.datasets.limits import Allowance, check_cells
from seqplan_service.datasets.names import tidy, tidy_all
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.refusal import refusal
from seqplan_service.datasets.table import CountTable
from seqplan_service.datasets.values import LARGEST_COUNT, complaint_about, narrowed
from seqplan_workers.arrays import Array

_COUNT_LAYERS = ("layers/counts", "layers/raw_counts", "layers/count", "layers/raw")


def read_h5ad(name: str, data: bytes, allowance: Allowance, options: ReadOptions) -> CountTable:
    import h5py
    from anndata.io import read_elem

    try:
        with h5py.File(io.BytesIO(data), "r") as file:
            allowance.spend(name, max(_unpacked_size(name, file) - len(data), 0))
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
            if counts.shape != (len(samples), len(genes)):
                raise ValueError("its matrix does not fit its names")
    except (OSError, KeyError, ValueError, TypeError, AttributeError, IndexError) as error:
        raise refusal("counts", f"{name} cannot be read as h5ad: {error}") from error
    if counts.size and not 0 <= counts.min() <= counts.max() <= LARGEST_COUNT:
        sample, gene = np.argwhere(~((counts >= 0) & (counts <= LARGEST_COUNT)))[0]
        value = float(counts[sample, gene])
        where = f"{value:g} in sample {samples[sample]!r} for {genes[gene]!r}"
        raise refusal("counts", f"{name}: {where} {complaint_about(value)}")
    notes = [f"Counts are from {place}."]
    return CountTable(name, "h5ad", narrowed(counts), genes, samples, traits, notes)


def _unpacked_size(name: str, file: Any) -> int:
    """Add up the arrays, refusing any that is kept in another file: that would be the server's."""
    import h5py

    sizes = []

    def visit(path: str, link: Any) -> bool | None:
        item = file[path] if isinstance(link, h5py.HardLink) else None
        if isinstance(item, h5py.Dataset):
            sizes.append(item.nbytes)
            return True if item.external or item.is_virtual else None
        return True if item is None else None

    if file.visititems_links(visit):
        raise refusal("counts", f"{name} refers to data outside itself. Save it as one whole file.")
    return sum(sizes)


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
